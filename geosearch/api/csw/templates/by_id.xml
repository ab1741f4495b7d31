<?xml version="1.0" encoding="UTF-8"?>
<csw:GetRecordByIdResponse
    xmlns:csw="http://www.opengis.net/cat/csw/2.0.2" xmlns:ows="http://www.opengis.net/ows"
    xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dct="http://purl.org/dc/terms/">
{% include "records.xml" %}
</csw:GetRecordByIdResponse>
