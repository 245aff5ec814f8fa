<?xml version="1.0" encoding="UTF-8"?>
<!-- The default shared-memory segment is smaller than one image, which loses half the frames.
     The default UDP buffer overflows while the nodes discover each other, which delays that.
     Discovery often stalls until the next announcement, which by default is 3 s away. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>12582912</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>4194304</receiveBufferSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_shared_memory</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <builtin>
        <discovery_config><leaseAnnouncement><sec>1</sec></leaseAnnouncement></discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
