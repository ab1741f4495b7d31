"""The HTTP interface. Routes parse, call one function, and answer."""
