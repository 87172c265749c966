from slugs import slug

print(slug("Opening Hours"))
