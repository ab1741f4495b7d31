<?xml version="1.0" encoding="UTF-8"?>
<ows:ExceptionReport xmlns:ows="http://www.opengis.net/ows" version="1.2.0">
  <ows:Exception exceptionCode="{{ code }}"{% if problem.parameter %} locator="{{ problem.parameter }}"{% endif %}>
    <ows:ExceptionText>{{ problem.detail }}</ows:ExceptionText>
  </ows:Exception>
</ows:ExceptionReport>
