<?xml version="1.0" encoding="UTF-8"?>
<ServiceExceptionReport version="{{ version }}"{% if version == "1.3.0" %} xmlns="http://www.opengis.net/ogc"{% endif %}>
  <ServiceException code="{{ error.code }}">{{ error.message }}</ServiceException>
</ServiceExceptionReport>
