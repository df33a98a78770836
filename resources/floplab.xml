<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-floplab">
    <comment>FlopLab run</comment>
    <sub-class-of type="text/plain"/>
    <icon name="floplab"/>
    <glob pattern="*.floplab"/>
  </mime-type>
</mime-info>
