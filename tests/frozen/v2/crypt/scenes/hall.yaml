version: 1
title: The Hall
script: rooms/hall
tiles: |
  %%%%%%
  %....%
  %%%%%%
entities:
  - id: 00000000-0000-4000-8000-000000000001
    name: statue
    template: statue
    transform: {x: 1.5, y: 1.5}
