<?xml version="1.0" encoding="UTF-8"?>
{% set form = {
  "outputFormat": ["application/xml"],
  "outputSchema": ["http://www.opengis.net/cat/csw/2.0.2"],
  "ElementSetName": ["brief", "summary", "full"],
} %}
{% set operations = {
  "GetCapabilities": {},
  "GetRecords": dict(form, typeNames=["csw:Record"], resultType=["hits", "results"], CONSTRAINTLANGUAGE=["FILTER", "CQL_TEXT"]),
  "GetRecordById": form,
} %}
<csw:Capabilities version="2.0.2"
    xmlns:csw="http://www.opengis.net/cat/csw/2.0.2" xmlns:ows="http://www.opengis.net/ows"
    xmlns:ogc="http://www.opengis.net/ogc" xmlns:gml="http://www.opengis.net/gml"
    xmlns:xlink="http://www.w3.org/1999/xlink">
  <ows:ServiceIdentification>
    <ows:Title>{{ title }}</ows:Title>
    <ows:Abstract>{{ description }}</ows:Abstract>
    <ows:ServiceType>CSW</ows:ServiceType>
    <ows:ServiceTypeVersion>2.0.2</ows:ServiceTypeVersion>
  </ows:ServiceIdentification>
  <ows:ServiceProvider>
    <ows:ProviderName>geosearch</ows:ProviderName>
    <ows:ProviderSite xlink:href="{{ base }}/"/>
    <ows:ServiceContact/>
  </ows:ServiceProvider>
  <ows:OperationsMetadata>
  {% for operation, parameters in operations.items() %}
    <ows:Operation name="{{ operation }}">
      <ows:DCP>
        <ows:HTTP>
          <ows:Get xlink:href="{{ base }}/csw"/>
          <ows:Post xlink:href="{{ base }}/csw"/>
        </ows:HTTP>
      </ows:DCP>
    {% for parameter, values in parameters.items() %}
      <ows:Parameter name="{{ parameter }}">
      {% for value in values %}
        <ows:Value>{{ value }}</ows:Value>
      {% endfor %}
      </ows:Parameter>
    {% endfor %}
    </ows:Operation>
  {% endfor %}
  </ows:OperationsMetadata>
  <ogc:Filter_Capabilities>
    <ogc:Spatial_Capabilities>
      <ogc:GeometryOperands>
        <ogc:GeometryOperand>gml:Envelope</ogc:GeometryOperand>
      </ogc:GeometryOperands>
      <ogc:SpatialOperators>
        <ogc:SpatialOperator name="BBOX"/>
        <ogc:SpatialOperator name="Intersects"/>
        <ogc:SpatialOperator name="Within"/>
        <ogc:SpatialOperator name="Contains"/>
      </ogc:SpatialOperators>
    </ogc:Spatial_Capabilities>
    <ogc:Scalar_Capabilities>
      <ogc:ComparisonOperators>
        <ogc:ComparisonOperator>Like</ogc:ComparisonOperator>
        <ogc:ComparisonOperator>EqualTo</ogc:ComparisonOperator>
      </ogc:ComparisonOperators>
    </ogc:Scalar_Capabilities>
    <ogc:Id_Capabilities>
      <ogc:EID/>
    </ogc:Id_Capabilities>
  </ogc:Filter_Capabilities>
</csw:Capabilities>
