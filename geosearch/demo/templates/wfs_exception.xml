<?xml version="1.0" encoding="UTF-8"?>
<ows:ExceptionReport version="{{ version }}" xmlns:ows="{{ namespaces.ows }}">
  <ows:Exception exceptionCode="{{ error.code }}">
    <ows:ExceptionText>{{ error.message }}</ows:ExceptionText>
  </ows:Exception>
</ows:ExceptionReport>
