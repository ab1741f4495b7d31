{% set tag = {"brief": "BriefRecord", "summary": "SummaryRecord", "full": "Record"}[element_set] %}
{% for record in records %}
  {% set layer = record.properties %}
  <csw:{{ tag }}>
    <dc:identifier>{{ record.id }}</dc:identifier>
    <dc:title>{{ layer.title }}</dc:title>
    <dc:type>{{ layer.type }}</dc:type>
  {% if element_set != "brief" %}
    {% for keyword in layer.keywords %}
    <dc:subject>{{ keyword }}</dc:subject>
    {% endfor %}
    <dc:format>{{ layer.protocol }}</dc:format>
    {% if layer.description %}
    <dct:abstract>{{ layer.description }}</dct:abstract>
    {% endif %}
  {% endif %}
  {% if element_set == "full" %}
    <dct:alternative>{{ layer.name }}</dct:alternative>
    {% if layer.provider %}
    <dc:publisher>{{ layer.provider }}</dc:publisher>
    {% endif %}
    {% for link in record.links if link.rel == "service" %}
    <dct:references scheme="{{ link.protocol }}">{{ link.href }}</dct:references>
    <dc:URI protocol="{{ link.protocol }}" name="{{ link.name }}">{{ link.href }}</dc:URI>
    {% endfor %}
    {% for link in record.links if link.title %}
    <dc:URI protocol="WWW:LINK" description="{{ link.title }}">{{ link.href }}</dc:URI>
    {% endfor %}
  {% endif %}
  {% if record.bbox %}
    {% set west, south, east, north = record.bbox %}
    <ows:BoundingBox crs="urn:x-ogc:def:crs:EPSG:6.11:4326" dimensions="2">
      <ows:LowerCorner>{{ south }} {{ west }}</ows:LowerCorner>
      <ows:UpperCorner>{{ north }} {{ east }}</ows:UpperCorner>
    </ows:BoundingBox>
  {% endif %}
  </csw:{{ tag }}>
{% endfor %}
