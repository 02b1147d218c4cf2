version: 1
title: The Belfry
script: rooms/belfry
tiles: |
  %%%%%%%%%%%%%%%%%%%%%%%%%%%%%%
  %############################%
  %############################%
  %#####......______......#####%
  %#####......______......#####%
  %###.....,..______........###%
  %###.....,..______........###%
  %###..........__.,........###%
  %###..........__..........###%
  %###..........__,.,.......###%
  %###..........__..........###%
  %###.,........__..........###%
  %#####,,......__.,......#####%
  %#####........__........#####%
  %############.__,############%
  %############....############%
  %%%%%%%%%%%%%%%%%%%%%%%%%%%%%%
entities:
  - id: 066658dc-1cad-40f4-b57e-31dea1e328ad
    name: Osric
    template: knight
    transform: {x: 15, y: 13.5}
  - id: 0a600c4e-4bd4-4be4-9d46-21be2f9942e8
    template: brazier
    transform: {x: 11.5, y: 4.5}
  - id: 0b23537f-7eea-4ea2-8e03-1245b9e18928
    template: candles
    transform: {x: 4.5, y: 8.5}
  - id: 1904cc13-ac38-4966-bc79-a3edc1b1c49c
    template: bones
    transform: {x: 22.5, y: 5.5}
  - id: 1f50068f-0ce7-48cd-a390-db2c6b358d28
    template: pillar
    transform: {x: 9.5, y: 10.5}
  - id: 20178c76-8e35-476f-aee2-ecde286a98f8
    template: guard_post
    transform: {x: 23.5, y: 8.5}
    script:
      arguments: {guard: archer}
  - id: 29dcc285-bd22-4f0d-a8c3-d1f451421a7a
    template: bones
    transform: {x: 19.5, y: 8.5}
  - id: 2a272f03-673d-4bb3-9c23-2ce8093e6199
    template: candles
    transform: {x: 25.5, y: 8.5}
  - id: 30798e69-45b9-41df-9dd4-7d5aef18767f
    template: torch
    transform: {x: 12.5, y: 2.5}
  - id: 4433ee9d-54a1-491d-bd8b-97f6e687e688
    name: urn
    template: prop
    transform: {x: 6.5, y: 13.5}
  - id: 47f54f7c-f74c-4d46-907e-cf66a282aa17
    template: guard_post
    transform: {x: 6.5, y: 8.5}
  - id: 4d93d567-9959-4a48-81fc-6af596c6336f
    template: bones
    transform: {x: 11.5, y: 9.5}
  - id: 4f761f88-11d0-42f4-a4b2-e7139b6f7c33
    template: candles
    transform: {x: 16.5, y: 3.5}
  - id: 56d4a17b-dd6a-4411-8bf3-27cd5093eb34
    template: stairs
    transform: {x: 15, y: 15.2}
    script:
      arguments: {from: belfry, landing: -1.7, to: cistern}
  - id: 5e221922-6d24-43ba-817c-dbadf9ab3770
    template: torch
    transform: {x: 4.5, y: 4.5}
  - id: 767ac53a-f782-427d-9013-c4ed77fbdb32
    template: torch
    transform: {x: 17.5, y: 2.5}
  - id: 77b7801d-aac6-4a35-8856-f4b1bfbb1cff
    name: urn
    template: prop
    transform: {x: 23.5, y: 13.5}
  - id: 7aaee744-7f12-4566-b5f4-68ea56278214
    name: King Orm
    template: king
    transform: {x: 15, y: 6}
  - id: 7e2fa003-aa81-4cc2-965d-4361285c3c5d
    name: Mudge
    template: villager
    transform: {x: 14.5, y: 15.5}
    sprite: {visible: false, light: 0}
    movement: {speed: 3.5}
    collider: null
  - id: 7f463396-0f20-4003-8b35-779bf564205f
    name: urn
    template: prop
    transform: {x: 4.5, y: 11.5}
  - id: 801a36e3-eb36-4684-b8a6-10b8592141ca
    template: brazier
    transform: {x: 18.5, y: 4.5}
  - id: 88aa7e6d-7c5d-40a3-bbd0-d833d9af128f
    template: bones
    transform: {x: 7.5, y: 12.5}
  - id: 8cb8403d-7208-4f94-ab5d-9bdcb45187c2
    template: pillar
    transform: {x: 9.5, y: 6.5}
  - id: 91fad66c-c4a8-4e13-8d75-ee21158b5c45
    name: bell
    template: prop
    transform: {x: 15, y: 3.7}
    sprite: {image: bell}
  - id: 95ce7d05-ac4c-4cb4-9569-3258f428de93
    template: candles
    transform: {x: 13.5, y: 3.5}
  - id: 994ce226-94ed-4f2d-b42e-caf463af9888
    name: Maud
    template: villager
    transform: {x: 15.5, y: 15.5}
    sprite: {image: widow, visible: false, light: 0}
    movement: {speed: 3.5}
    collider: null
  - id: 9b8725d6-1bac-40aa-9a5a-df918183d10b
    template: torch
    transform: {x: 25.5, y: 4.5}
  - id: a7f6f21d-2842-4cba-b2f4-8d3c4160037f
    name: statue
    template: prop
    transform: {x: 6.5, y: 3.5}
    sprite: {image: statue}
  - id: b26d5cb9-96f3-44d4-9e4a-decc9f82ac48
    template: brazier
    transform: {x: 11.5, y: 13.5}
  - id: d84ae440-0646-4679-86f4-9b6b93ed6ed1
    template: pillar
    transform: {x: 20.5, y: 6.5}
  - id: d92bca00-0336-414d-8653-2df767a836cb
    template: torch
    transform: {x: 21.5, y: 2.5}
  - id: e2ad90a1-dbda-4e63-9afc-87f1614fb5ed
    template: pillar
    transform: {x: 20.5, y: 10.5}
  - id: ec777b52-9581-4f94-b8f3-699a0b08187c
    template: torch
    transform: {x: 8.5, y: 2.5}
  - id: f02b2d58-6aae-412a-97c4-d81bd0263735
    name: urn
    template: prop
    transform: {x: 25.5, y: 11.5}
  - id: f26dea23-7ab3-42bb-a4c9-352d7a6613e8
    template: brazier
    transform: {x: 18.5, y: 13.5}
  - id: f59e9552-a4b4-420d-88f9-c907ae028ecf
    name: statue
    template: prop
    transform: {x: 23.5, y: 3.5}
    sprite: {image: statue}
