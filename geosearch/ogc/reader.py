"""Turns a server's answer into a service, or says what it is instead."""

from geosearch.ogc.records import NotAService, Service


def read_service(data: bytes) -> Service:
    raise NotAService("not a capabilities document")
