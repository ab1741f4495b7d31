<?xml version="1.0" encoding="UTF-8"?>
<csw:GetRecordsResponse version="2.0.2"
    xmlns:csw="http://www.opengis.net/cat/csw/2.0.2" xmlns:ows="http://www.opengis.net/ows"
    xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dct="http://purl.org/dc/terms/">
  <csw:SearchStatus timestamp="{{ now }}"/>
  <csw:SearchResults numberOfRecordsMatched="{{ matched }}" numberOfRecordsReturned="{{ records | length }}"
      nextRecord="{{ next }}" elementSet="{{ element_set }}" recordSchema="http://www.opengis.net/cat/csw/2.0.2">
{% include "records.xml" %}
  </csw:SearchResults>
</csw:GetRecordsResponse>
