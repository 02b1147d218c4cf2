version: 1
title: The Yard
script: rooms/yard
tiles: |
  ....
