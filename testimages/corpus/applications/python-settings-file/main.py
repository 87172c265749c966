import settings

print("sending as", settings.load()["mail"]["sender"])
