<?xml version="1.0" encoding="UTF-8"?>
<component type="addon">
  <id>org.gimp.GIMP.Plugin.Multires</id>
  <extends>org.gimp.GIMP</extends>
  <name>Multires</name>
  <summary>Clarity, denoising, sharpening, blending and stacking</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>LGPL-3.0-or-later</project_license>
  <description>
    <p>
      Multiresolution filters for photographs. They add clarity and map tones without halos, measure
      and remove noise, sharpen scale by scale, and align, blend and fuse layers.
    </p>
    <p>
      The filters run on any processor, and on an NVIDIA card if there is one. They also work in
      scripts, over whole folders, and in the gegl command.
    </p>
  </description>
  <provides>
    <binary>multires</binary>
  </provides>
  <translation type="gettext">multires</translation>
  <releases>
    <release version="0.1.0" date="2027-01-02"/>
  </releases>
</component>
