files:
  /usr/bin/dotnet: program
  /srv/Shop: program
  /srv/Shop.dll: x
  /srv/Shop.runtimeconfig.json: '{"runtimeOptions": {"frameworks": [{"name": "Microsoft.AspNetCore.App"}]}}'
cases:
  - name: port 80 from the base image
    run: dotnet Shop.dll
    dir: /srv
    env: ['ASPNETCORE_URLS=http://+:80']
    denied: ['listen 80 + set-env ASPNETCORE_URLS=http://+:8080']
  - name: the application's settings win
    run: ./Shop
    dir: /srv
    env: ['ASPNETCORE_URLS=http://+:80']
    files:
      /srv/appsettings.json: '{"Kestrel": {"Endpoints": {"Web": {"Url": "https://*"}}}}'
    denied: [listen 443]
  - name: a console application does not listen
    run: dotnet /srv/Shop.dll
    env: ['ASPNETCORE_URLS=http://+:80']
    files:
      /srv/Shop.runtimeconfig.json: '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App"}}}'
  - name: SDK
    run: dotnet run
    dir: /srv
    files: {/srv/Shop.csproj: x}
    denied: [write /.dotnet + set-env DOTNET_CLI_HOME=/tmp, write /srv/obj, write /srv/bin]
