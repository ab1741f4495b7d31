from charset_normalizer import from_bytes


def read_terms(data: bytes) -> list[str]:
    lines = (line.strip(' \t",;\ufeff') for line in str(from_bytes(data).best() or "").splitlines())
    return list(dict.fromkeys(line for line in lines if line and line[0] != "#"))
