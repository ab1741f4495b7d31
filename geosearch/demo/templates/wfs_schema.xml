<?xml version="1.0" encoding="UTF-8"?>
{% set modern = version == "2.0.0" %}
<schema xmlns="http://www.w3.org/2001/XMLSchema" xmlns:gml="{{ namespaces.gml }}" xmlns:sample="{{ namespaces.sample }}"
    targetNamespace="{{ namespaces.sample }}" elementFormDefault="qualified">
  <import namespace="{{ namespaces.gml }}"
          schemaLocation="http://schemas.opengis.net/gml/{{ '3.2.1' if modern else '3.1.1/base' }}/gml.xsd"/>
  {% for layer in layers %}
  <element name="{{ layer.name }}" type="sample:{{ layer.name }}Type"
           substitutionGroup="gml:{{ 'AbstractFeature' if modern else '_Feature' }}"/>
  <complexType name="{{ layer.name }}Type">
    <complexContent>
      <extension base="gml:AbstractFeatureType">
        <sequence>
          <element name="geometry" type="gml:SurfacePropertyType"/>
          <element name="label" type="string"/>
        </sequence>
      </extension>
    </complexContent>
  </complexType>
  {% endfor %}
</schema>
