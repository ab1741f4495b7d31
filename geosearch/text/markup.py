"""XML from templates, in which text from the web stays text."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_templates(package: str) -> Environment:
    """Those in the package's folder `templates`."""
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        finalize=lambda value: _NOT_IN_XML.sub(" ", str(value)),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
