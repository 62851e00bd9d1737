# What the gate knows of the Docker Engine API. A request, parameter or field that is not listed here is `protected`.

# A socket of style `containers` in protected.yaml is an engine's if one of these holds it, or if a variable names it.
programs: [dockerd, podman, rootlesskit, systemd, com.docker.back, docker-desktop-, limactl, ssh, gvproxy]

# act      the function in network/containers/ that judges it
# query    its harmless parameters
# body     an entry of `bodies`, or `archive` for one that is passed on unread
# stream   the connection becomes a raw stream: `tcp`, or the protocol that it turns to
routes:
  - {act: look, requests: [GET /_ping, HEAD /_ping, GET /libpod/_ping, GET /version, GET /info]}
  - {act: look, requests: [GET /images/json, "GET /images/{image}/json", "GET /images/{image}/history"],
     query: all filters filter digests shared-size manifests identity platform only_ids}
  - {act: look, requests: [GET /networks, GET /networks/, "GET /networks/{name}"], query: filters verbose scope}
  - {act: look, requests: ["GET /containers/{name}/stats", "GET /containers/{name}/changes"], query: stream one-shot}
  - {act: wait, requests: ["POST /containers/{name}/wait"], query: condition}
  - {act: list_containers, requests: [GET /containers/json], query: all limit size filters since before trunc_cmd}
  - {act: look_without_secrets, query: filters type verbose,
     requests: [GET /system/df, GET /volumes, "GET /volumes/{name}", "GET /exec/{name}/json"]}
  - {act: inspect, requests: ["GET /containers/{name}/json"], query: size}
  # `docker inspect` tries each of these for a name that it has not found.
  - {act: look_if_absent, query: insertDefaults,
     requests: ["GET /plugins/{image}/json", "GET /nodes/{image}", "GET /services/{image}", "GET /tasks/{image}",
                "GET /secrets/{image}", "GET /configs/{image}"]}
  - {act: top, requests: ["GET /containers/{name}/top"], only: {ps_args: "-?(aux|ax|ef|e)w*"}}
  - {act: events, requests: [GET /events], query: since until filters}

  - {act: create, requests: [POST /containers/create], query: name platform, body: container}
  - {act: start, requests: ["POST /containers/{name}/start"], query: detachKeys}
  - {act: restart, requests: ["POST /containers/{name}/restart"], query: t signal}
  - {act: stop, query: t signal, requests: ["POST /containers/{name}/stop", "POST /containers/{name}/kill",
                                            "POST /containers/{name}/pause", "POST /containers/{name}/unpause"]}
  - {act: remove, requests: ["DELETE /containers/{name}"], query: v force link}
  - {act: update, requests: ["POST /containers/{name}/update"], body: host}
  - {act: attach, requests: ["POST /containers/{name}/attach"], query: &attach detachKeys logs stream stdin stdout stderr hijack,
     stream: tcp}
  - {act: enter, requests: ["GET /containers/{name}/attach/ws"], query: *attach, stream: websocket}
  - {act: enter, requests: ["GET /containers/{name}/logs"], query: follow stdout stderr since until timestamps tail details}
  - {act: enter, query: h w name,
     requests: ["POST /containers/{name}/resize", "POST /containers/{name}/rename", "GET /containers/{name}/export"]}
  - {act: enter, requests: ["POST /containers/{name}/exec"], body: exec}
  - {act: use_exec, requests: ["POST /exec/{name}/start"], body: exec, stream: tcp}
  - {act: use_exec, requests: ["POST /exec/{name}/resize"], query: h w}
  - {act: copy, requests: ["GET /containers/{name}/archive", "HEAD /containers/{name}/archive"], query: path}
  - {act: copy, requests: ["PUT /containers/{name}/archive"], query: path noOverwriteDirNonDir copyUIDGID, body: archive}

  - {act: create_volume, requests: [POST /volumes/create], body: volume}
  - {act: remove_volume, requests: ["DELETE /volumes/{name}"], query: force}
  - {act: create_network, requests: [POST /networks/create], body: network}
  - {act: remove_network, requests: ["DELETE /networks/{name}"]}
  - {act: connect, requests: ["POST /networks/{name}/connect", "POST /networks/{name}/disconnect"], body: connection}
  - {act: prune, requests: [POST /containers/prune, POST /volumes/prune, POST /networks/prune, POST /images/prune],
     query: filters}

  - {act: pull, requests: [POST /images/create], query: fromImage repo tag message changes platform, body: archive,
     only: {fromSrc: "-|https?://.*"}}
  - {act: ask_registry, requests: [GET /images/search, "GET /distribution/{image}/json"], query: term limit filters}
  - {act: log_in, requests: [POST /auth], body: login}
  - {act: push, requests: ["POST /images/{image}/push"], query: tag platform}
  - {act: tag, requests: ["POST /images/{image}/tag"], query: repo tag force}
  - {act: commit, requests: [POST /commit], query: container repo tag comment author pause changes, body: container}
  - {act: save, requests: [GET /images/get, "GET /images/{image}/get"], query: names platform}
  - {act: load, requests: [POST /images/load], query: quiet platform, body: archive}
  - {act: remove_image, requests: ["DELETE /images/{image}"], query: force noprune platforms}
  - act: build
    requests: [POST /build]
    body: archive
    query: >-
      t extrahosts q nocache cachefrom pull rm forcerm memory memswap cpushares cpusetcpus cpusetmems
      cpuperiod cpuquota buildargs shmsize squash labels networkmode platform target outputs version session buildid ulimits
    only:  # Podman would take these for paths on the machine.
      dockerfile: (?!/|(.*/)?\.\./).*
      remote: client-session|upload-request|(https?://|git://|git@|github\.com/).*
      isolation: default
  - {act: look, requests: [POST /build/cancel, POST /build/prune],
     query: id all filters keep-storage reserved-space max-used-space min-free-space}
  - {act: build_session, requests: [POST /session], stream: h2c}
  - {act: build_control, requests: [POST /grpc], stream: h2c}

# Of any other parameter, the engine reads only the first.
repeated_parameters: [t, names, changes, extrahosts, platform, platforms, type]

# harmless   fields that may have any value
# only       fields with a pattern for each harmless value, item or key
# special    fields that are harmless only when empty, and the words for them and for those under `only`
# objects    fields that hold an object, or a list of them, with its entry here
# maps       fields that hold such objects by name
bodies:
  container:
    harmless: >-
      Hostname Domainname User AttachStdin AttachStdout AttachStderr ExposedPorts Tty OpenStdin StdinOnce Env Cmd
      Healthcheck ArgsEscaped Image Volumes WorkingDir Entrypoint NetworkDisabled MacAddress OnBuild Labels StopSignal
      StopTimeout Shell
    objects: {HostConfig: host, NetworkingConfig: networking}
  host:
    # classify/containers/wishes.py reads the first line's values.
    harmless: >-
      Binds NetworkMode PortBindings PublishAllPorts RestartPolicy VolumesFrom Links
      AutoRemove CapDrop ConsoleSize ContainerIDFile Dns DnsOptions DnsSearch ExtraHosts GroupAdd Init ReadonlyRootfs
      ShmSize Tmpfs Ulimits BlkioWeight CpuCount CpuPercent CpuPeriod CpuQuota CpuShares CpusetCpus CpusetMems NanoCpus
      KernelMemory KernelMemoryTCP Memory MemoryReservation MemorySwap MemorySwappiness PidsLimit
    only:
      PidMode: private|container:.+
      IpcMode: none|private|shareable|container:.+
      UTSMode: private
      UsernsMode: private|keep-id
      CgroupnsMode: private
      SecurityOpt: no-new-privileges([:=]true)?
      Sysctls: net\.[\w.]+
      Runtime: runc|crun
      Isolation: default
      VolumeDriver: local
      OomScoreAdj: \d+
      StorageOpt: size
    special:
      Privileged: privileged mode
      CapAdd: added capabilities
      Devices: devices
      DeviceCgroupRules: devices
      DeviceRequests: devices
      SecurityOpt: security options
      MaskedPaths: security options
      ReadonlyPaths: security options
      PidMode: the process namespace
      IpcMode: the IPC namespace
      UTSMode: the host name namespace
      UsernsMode: the user namespace
      CgroupnsMode: the cgroup namespace
      Sysctls: kernel settings
      VolumeDriver: a volume plugin
    objects: {Mounts: mount, LogConfig: log}
  log:
    harmless: Config
    only: {Type: json-file|local|none|journald}
    special: {Type: a log driver}
  mount:
    harmless: Source Target ReadOnly Consistency TmpfsOptions
    only: {Type: bind|volume|tmpfs}
    objects: {BindOptions: bind, VolumeOptions: mounted_volume}
  bind:
    harmless: NonRecursive CreateMountpoint ReadOnlyForceRecursive
    only: {Propagation: "r?private"}
    special: {Propagation: mount propagation}
  mounted_volume:
    harmless: NoCopy Labels Subpath
    objects: {DriverConfig: volume_driver}
  volume_driver:
    only: {Name: local}
    special: {Name: a volume plugin, Options: a volume that may be a bind in disguise}
  volume:
    harmless: Name Labels
    only: {Driver: local}
    special: {Driver: a volume plugin, DriverOpts: a volume that may be a bind in disguise}
  networking:
    maps: {EndpointsConfig: endpoint}
  endpoint:
    harmless: >-
      IPAMConfig Links Aliases MacAddress GwPriority NetworkID EndpointID Gateway IPAddress IPPrefixLen IPv6Gateway
      GlobalIPv6Address GlobalIPv6PrefixLen DNSNames
  connection:
    harmless: Container Force
    objects: {EndpointConfig: endpoint}
  network:
    harmless: Name CheckDuplicate Internal Attachable EnableIPv4 EnableIPv6 Labels
    only:
      Driver: bridge
      Scope: local
      Options: com\.docker\.network\.(driver\.mtu|bridge\.enable_(icc|ip_masquerade))
    objects: {IPAM: addresses}
  addresses:
    only: {Driver: default}
    objects: {Config: subnet}
  subnet:
    harmless: IPRange Gateway AuxiliaryAddresses
    only: {Subnet: '(10\.|172\.(1[6-9]|2\d|3[01])\.|192\.168\.)[\d.]+/(1[6-9]|[23]\d)|fd[\da-f:]+/\d{2,3}'}
    special: {Subnet: a route for addresses that are not private}
  exec:
    # The engine ignores those of the second line, which some SDKs send.
    harmless: >-
      User Tty ConsoleSize AttachStdin AttachStdout AttachStderr Detach DetachKeys Env WorkingDir Cmd
      Container containerId execId hijack stdin
    special: {Privileged: privileged mode}
  login:
    harmless: username password auth email serveraddress identitytoken registrytoken
  none: {}
# An empty list here takes the engine's defaults away.
special_if_empty: [MaskedPaths, ReadonlyPaths]

bind_options: [ro, rw, z, Z, nocopy, private, rprivate, cached, delegated, consistent]
network_drivers: [bridge, "null"]
# Through these, a container reaches the kernel, the machine's services or other containers.
machines_folders: [/proc, /sys, /dev, /run, /var/lib/docker, /var/lib/containerd, /var/lib/containers,
                   ~/.local/share/docker, ~/.local/share/containers]

# In what is told of someone else's container or volume: fields that may hold secrets, and labels that hold none.
hidden:
  commands: [Cmd, Entrypoint, Test, OnBuild, Command]
  words: [Args, arguments, Output]
  variables: [Env]
  maps: [Labels, Attributes, Annotations, Options, DriverOpts]
harmless_labels: >-
  name|image|container|driver|type|exitCode|signal|execID|stopline\..*|maintainer|
  (com\.docker\.(compose|volume)|org\.opencontainers|org\.testcontainers|desktop\.docker)\b.*

# BuildKit's calls that start nothing.
buildkit:
  harmless: >-
    /moby\.buildkit\.v1\.Control/(Status|ListWorkers|Info|DiskUsage|Prune|Session)|/moby\.buildkit\.v1\.frontend\.LLBBridge/Ping|
    /containerd\.services\.content\.v1\.Content/(Info|Read)|/grpc\.health\.v1\.Health/\w+|
    /opentelemetry\.proto\.collector\.trace\.v1\.TraceService/Export
  exporters: [moby, image, docker, oci, local, tar, cacheonly]
  cache_exporters: [inline, local]
