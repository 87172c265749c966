images:
- digest: sha256:fae78b7e3cda174c9653a782194bd062dbe376aae669994642ad248b08e0f774
  name: 127.0.0.1:38735/shop/web:1
  newName: 127.0.0.1:38735/fixed/127.0.0.1_38735/shop/web
