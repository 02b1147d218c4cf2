version: 1
title: The Cistern
script: rooms/cistern
tiles: |
  %%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%
  %##############################%
  %##############################%
  %#..........,~~~~~~~~~~~%%%%%%#%
  %#...........~~~~~~~~~~~=....%#%
  %#.,...._____~~~~~~~~~~~=__..%#%
  %#...,.....,.~~~~~~~~~~~=..,.%#%
  %#...........~~~~~~~~~~~%%%%%%#%
  %#.........~~~~~~~~~~~~~#######%
  %#.........~~~~~~~~~~~~~##....#%
  %#.........~~~~~~~~~~~~~##....#%
  %#...........~~~~~~~~~~~##.__.#%
  %#...,.........,.........#.__.#%
  %#~~~.,.....,............##__##%
  %#~~~~.....................__.#%
  %#~~~~,...,.........,.........#%
  %##############################%
  %##############################%
  %%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%
entities:
  - id: 013a455b-501a-4a85-b434-2b59b9807488
    template: pillar
    transform: {x: 5.5, y: 11.5}
  - id: 02756805-00d2-4616-afbc-933a1837e451
    template: gravestone
    transform: {x: 7.5, y: 3.5}
    script:
      arguments: {words: archers}
  - id: 04eb2e8a-9526-423f-8ba3-5a9530a89411
    template: stairs
    transform: {x: 3.5, y: 3.5}
    script:
      arguments: {from: cistern, to: cloister}
  - id: 098dae4b-9eca-4699-b2d8-b1129da9a652
    template: gate
    transform: {x: 28.5, y: 13.5}
    script:
      arguments: {opened_by: target hit}
  - id: 0d2bc77b-24b3-4d9c-bb4a-0a4ba320fbe0
    template: bones
    transform: {x: 16.5, y: 13.5}
  - id: 0fc03a68-7143-4a75-bd0d-e13d2e1e9011
    template: torch
    transform: {x: 5.5, y: 2.5}
  - id: 11abb855-237b-40e9-bb80-fb67371c3a7f
    template: torch
    transform: {x: 26.5, y: 8.5}
  - id: 18a0a245-7f13-4c51-8f9f-b11e3155267f
    template: candles
    transform: {x: 12.5, y: 4.3}
  - id: 2e5f20aa-58ed-4920-90f6-ac9eeb605676
    template: target
    transform: {x: 26.5, y: 5.5}
  - id: 2f315444-2c9c-410a-8b27-ad64d9e5b404
    template: pillar
    transform: {x: 18.5, y: 3.8}
  - id: 30f1e397-96aa-4ed2-908d-e5a1e6647295
    name: sentry
    template: archer
    transform: {x: 23.5, y: 13.5}
  - id: 3624dc69-432b-442b-87d5-a30a5281b533
    name: urn
    template: prop
    transform: {x: 22.5, y: 15.5}
  - id: 36c189b7-bc6e-4bf6-a790-88b10fc4bbb3
    template: archer
    transform: {x: 9.5, y: 10.5}
  - id: 377e0a08-9584-4064-a162-d89610402bbd
    template: candles
    transform: {x: 29.5, y: 15.5}
  - id: 39dc1e78-ef71-405a-b388-b90bf843e005
    template: torch
    transform: {x: 29.5, y: 8.5}
  - id: 3a0acc86-df53-479f-92c0-376d02c6af32
    template: skeleton
    transform: {x: 18.5, y: 14.5}
  - id: 3d3ca6fe-ff3e-4706-b06d-fecae3534264
    name: statue
    template: prop
    transform: {x: 28.5, y: 5.5}
    sprite: {image: statue}
  - id: 429cde0d-16a2-4cfe-a73d-5a2b58f4920f
    name: urn
    template: prop
    transform: {x: 12.5, y: 3.5}
  - id: 54fc454e-a3b7-4b76-bb28-0c46c4ae9a1f
    template: candles
    transform: {x: 28.5, y: 6.5}
  - id: 5c94cae8-7138-4907-a82f-db51f80ddd1f
    template: pillar
    transform: {x: 15.5, y: 8.5}
  - id: 5ca72a66-aae9-450e-9729-6d49ec4c2dc9
    template: bones
    transform: {x: 25.5, y: 15.5}
  - id: 6510a600-9319-476a-94ba-0f6dcc6cc6be
    template: candles
    transform: {x: 28.5, y: 4.5}
  - id: 74c9601a-4241-44e3-898a-1fe7ea4d9ffd
    template: pillar
    transform: {x: 5.5, y: 8.5}
  - id: 78ced0a7-68be-41f4-8e56-ce2eae093ead
    template: brazier
    transform: {x: 13.5, y: 15.5}
  - id: 7c713075-61c4-4aa5-af1e-edcc6cc11890
    template: stairs
    transform: {x: 28, y: 10}
    script:
      arguments: {from: cistern, to: belfry}
  - id: 8109e2b2-82cd-4393-a623-ecc01d44d8dc
    template: pillar
    transform: {x: 21.5, y: 3.8}
  - id: 8e206c8b-31a1-4279-a9ac-186784d8cb23
    name: urn
    template: prop
    transform: {x: 2.5, y: 12.5}
  - id: 8f205ea3-1716-41c4-b8e2-75423cd66615
    template: brazier
    transform: {x: 20.5, y: 12.5}
  - id: 9050e800-6a67-414b-af04-462f05d8364c
    template: brazier
    transform: {x: 2.5, y: 10}
  - id: 9a1bac0e-a8e0-4cf1-931e-98a5bedb6eef
    template: candles
    transform: {x: 6.5, y: 15.5}
  - id: 9a901268-1356-4292-950d-294aafd6eb0b
    template: torch
    transform: {x: 17, y: 2.5}
  - id: a14ee8d2-acab-404e-a8ce-42fe45e197e2
    template: bones
    transform: {x: 8.5, y: 13.5}
  - id: a3c31b5e-9fe2-479d-9346-fa810484c096
    template: candles
    transform: {x: 12.5, y: 6.7}
  - id: b22065e9-bb3c-445d-9b9a-0ed62aa31849
    template: pillar
    transform: {x: 15.5, y: 3.8}
  - id: cb6346ad-f933-4218-adc2-2842b81cbc2f
    template: torch
    transform: {x: 20, y: 2.5}
  - id: debcb41c-b172-4379-bf00-0b6ebceac10e
    name: Osric
    template: knight
    transform: {x: 3.5, y: 5}
  - id: e110157b-284f-41ee-a34a-b416e4af639a
    template: pillar
    transform: {x: 18.5, y: 8.5}
  - id: e5534a35-e758-43db-9133-c315482f34ab
    template: bones
    transform: {x: 7.5, y: 7.5}
  - id: e658963c-33ab-467a-94c3-cf5fbee34e28
    template: pillar
    transform: {x: 21.5, y: 8.5}
  - id: e74a531c-b7d1-4296-b171-abc77c0afa3c
    template: torch
    transform: {x: 25.5, y: 13.5}
  - id: ead30719-1c1c-46fd-a758-c037da935923
    template: gate
    transform: {x: 27.5, y: 13.5}
    script:
      arguments: {opened_by: target hit}
  - id: f61972eb-cacc-4a1f-91a6-de0b0bd06f58
    template: torch
    transform: {x: 10.5, y: 2.5}
  - id: fbdc91db-31c6-4bfc-9ad4-266928442e7d
    name: urn
    template: prop
    transform: {x: 24.5, y: 12.5}
