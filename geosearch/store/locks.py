class Lock:
    """The first keys of our advisory locks."""

    SCHEMA = 0x6E05_0001
    WORKER = 0x6E05_0002
    SCAN = 0x6E05_0003
