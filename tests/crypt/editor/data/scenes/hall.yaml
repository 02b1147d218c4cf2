version: 1
title: Hall
tiles: |
  %%%%%%%%%%%%
  %..........%
  %..........%
  %..........%
  %..........%
  %..........%
  %..........%
  %%%%%%%%%%%%
entities:
  - id: 00000000-0000-4000-8000-000000000001
    name: left urn
    template: urn
    transform: {x: 2.5, y: 2.5}
  - id: 00000000-0000-4000-8000-000000000002
    name: right urn
    template: urn
    transform: {x: 5.5, y: 2.5}
  - id: 00000000-0000-4000-8000-000000000003
    template: guard
    transform: {x: 8.5, y: 5.5}
