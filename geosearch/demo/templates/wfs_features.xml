<?xml version="1.0" encoding="UTF-8"?>
{% set modern = version == "2.0.0" %}
{% set member = "wfs:member" if modern else "gml:featureMember" %}
<wfs:FeatureCollection timeStamp="{{ now }}"
    {% if modern %}
    numberMatched="{{ matched | length }}" numberReturned="{{ plots | length }}"
    {% else %}
    numberOfFeatures="{{ (plots or matched) | length }}"
    {% endif %}
    xmlns:wfs="{{ namespaces.wfs }}" xmlns:gml="{{ namespaces.gml }}" xmlns:sample="{{ namespaces.sample }}">
  {% for layer, number, (west, south, east, north) in plots %}
  <{{ member }}>
    <sample:{{ layer.name }} gml:id="{{ layer.name }}.{{ number }}">
      <sample:geometry>
        <gml:Polygon gml:id="{{ layer.name }}.{{ number }}.geometry" srsName="urn:ogc:def:crs:EPSG::4326">
          <gml:exterior>
            <gml:LinearRing>
              <gml:posList>{{ [south, west, south, east, north, east, north, west, south, west] | join(" ") }}</gml:posList>
            </gml:LinearRing>
          </gml:exterior>
        </gml:Polygon>
      </sample:geometry>
      <sample:label>Sample plot {{ number }}</sample:label>
    </sample:{{ layer.name }}>
  </{{ member }}>
  {% endfor %}
</wfs:FeatureCollection>
