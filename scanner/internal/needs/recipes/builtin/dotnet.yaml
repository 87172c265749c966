name: dotnet
match:
  - programs: [dotnet]
    if: $(arg*) is .*\.dll
  # A published application has a launcher of its own name.
  - programs: ['*']
    if: $(exists $(program).runtimeconfig.json)
runtime: true
vars:
  application: [{value: $(arg*), pick: (.*)\.dll$}, $(program)]
  stage: [$(env ASPNETCORE_ENVIRONMENT|DOTNET_ENVIRONMENT), Production]
config:
  - file: {all: [appsettings.json, appsettings.$(stage).json]}
    syntax: yaml
    optional: true
needs:
  - read: {all: [$(application).dll, $(application).runtimeconfig.json, $(application).deps.json, $(exists* $(dir $(application))/*.dll)]}
    why: loads the application
  - if: $(content $(application).runtimeconfig.json) is (?s).*Microsoft\.AspNetCore\.App.*
    needs:
      - listen:
          - $(env* Kestrel__Endpoints__*__Url)
          - $(conf* Kestrel/Endpoints/*/Url)
          - $(flag --urls)
          - $(env URLS)
          - $(conf Urls)
          - $(env ASPNETCORE_URLS|DOTNET_URLS)
          - $(env* ASPNETCORE_HTTP_PORTS|ASPNETCORE_HTTPS_PORTS)
        pick: '[^;]+'
        level: likely
        why: listens
        advice: ENV ASPNETCORE_URLS=http://+:8080
        set-env: {value: ASPNETCORE_URLS=http://+:8080, unless: [$(conf Urls|Kestrel/Endpoints/*/Url), $(flag --urls)]}
      - write-dir: $(env HOME)/.aspnet
        level: tolerated
        why: keeps its data protection keys, and only in memory if it cannot
---
name: dotnet-sdk
match:
  - programs: [dotnet]
    if: $(arg 1) is run|build|restore|publish|test|watch|ef|tool|new
needs:
  - write-dir: [$(env DOTNET_CLI_HOME)/.dotnet, $(env HOME)/.dotnet]
    why: keeps its state
    set-env: DOTNET_CLI_HOME=/tmp
  - write-dir: {all: [obj, bin]}
    if: $(exists *.csproj *.fsproj)
    unless: [$(has --no-build), $(arg 1) is tool|new]
    tree: true
    level: likely
    why: writes what it builds
