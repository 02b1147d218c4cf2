version: 1
title: The Tomb
script: rooms/tomb
tiles: |
  %%%%%%%%%%%%%%%%%%%%%%%%%%%%%%
  %############################%
  %############################%
  %#..........##.,.........,..#%
  %#....__....##.,............#%
  %#....__....##..___________,#%
  %#....__....##..___________.#%
  %#....__....##......,....__.#%
  %#....__,...##...........__.#%
  %#####__######....#######__##%
  %#####__######....#######__##%
  %#................#....#....#%
  %#.........,,...,.#.__,#....#%
  %#............,...#.__.#....#%
  %#................#....#....#%
  %############################%
  %%%%%%%%%%%%%%%%%%%%%%%%%%%%%%
entities:
  - id: 0a3f0b20-5481-4d61-9e4f-848b36ccefed
    name: urn
    template: prop
    transform: {x: 2.5, y: 3.5}
  - id: 1317cb94-e66f-4d04-be1b-650862e21dba
    template: bones
    transform: {x: 19.5, y: 11.5}
  - id: 1366a49b-5b79-4a18-b78e-c3de72e181c4
    template: stairs
    transform: {x: 26, y: 14}
    script:
      arguments: {landing: -1.5, to: cloister}
  - id: 1ab89c0a-a82c-4d1f-b819-f9f8953862ff
    template: candles
    transform: {x: 27.5, y: 11.5}
  - id: 23219069-0893-452f-bca5-5b6fe4a3171e
    name: coffin
    template: prop
    transform: {x: 13.5, y: 14.5}
    sprite: {image: coffin}
  - id: 27ae57f5-ae29-4c95-b129-fb8b8ce8b7b7
    name: coffin_open
    template: prop
    transform: {x: 7.5, y: 14.5}
    sprite: {image: coffin_open}
  - id: 3eef927b-7603-4962-81dd-eca05d556fb2
    template: bones
    transform: {x: 22.5, y: 14.5}
  - id: 41fce478-542d-4327-ba5f-24c80a93e796
    template: brazier
    transform: {x: 14.5, y: 7.5}
  - id: 4318b2d4-c8f6-4ee6-b4cf-7da5b736e3bc
    template: candles
    transform: {x: 8.5, y: 3.9}
  - id: 4cdda289-d3d8-44f5-9286-cd8ad8dbb907
    name: coffin_open
    template: prop
    transform: {x: 2.5, y: 12.5}
    sprite: {image: coffin_open}
  - id: 4f1a5b83-8869-4c83-99cb-d8042cee97b0
    name: statue
    template: prop
    transform: {x: 23.5, y: 3.5}
    sprite: {image: statue}
  - id: 5858a451-7580-4127-ad07-c0edb478df96
    template: candles
    transform: {x: 5.5, y: 3.9}
  - id: 5ec5fdc5-b062-4792-b80e-06f8ed7f9701
    template: candles
    transform: {x: 22.5, y: 11.5}
  - id: 65163c52-c279-4cd2-bd5f-157db7492abe
    template: bones
    transform: {x: 4.5, y: 7.5}
  - id: 6c4b48f2-a54c-4763-a8d3-aa155885a150
    template: gate
    transform: {x: 7.5, y: 9.5}
  - id: 6dc2d8de-64ed-4bdb-b2ff-e26b4b0e3462
    name: statue
    template: prop
    transform: {x: 18.5, y: 3.5}
    sprite: {image: statue}
  - id: 6e33435d-d695-4d5d-88d5-2d565265b82e
    template: torch
    transform: {x: 16.5, y: 2.5}
  - id: 6ea3ebed-3c52-4980-8bf9-c3bbc5d522a2
    name: urn
    template: prop
    transform: {x: 11.5, y: 3.5}
  - id: 7ba9dadc-d58d-4ba8-a0b5-973e4b882f2c
    template: pillar
    transform: {x: 18.5, y: 8.1}
  - id: 7c251f10-d4e8-4b55-b53b-9caf353df1e7
    template: torch
    transform: {x: 11.5, y: 10.5}
  - id: 80fb6aa3-5f31-4f3d-b512-cb3cfe01c04e
    name: Osric
    template: knight
    transform: {x: 7, y: 6}
  - id: 85858a83-7915-4982-a389-6640e67247d8
    template: pillar
    transform: {x: 24.5, y: 8.1}
  - id: 87e9ad18-b76d-4be2-9e20-db183cfcf2c6
    template: gravestone
    transform: {x: 2.5, y: 6.5}
    script:
      arguments: {words: osric}
  - id: 89f5822e-0f40-4b52-a115-eae6a8850140
    name: urn
    template: prop
    transform: {x: 24.5, y: 14.5}
  - id: 8be77277-2a5b-4b99-873f-a885edc491bd
    template: lever
    transform: {x: 10.5, y: 8.5}
  - id: 90d21f4f-991e-4d87-ba00-4966d0772eee
    template: torch
    transform: {x: 25.5, y: 2.5}
  - id: 94901d83-5abf-4666-8c8d-1fa0dda4adf7
    template: bones
    transform: {x: 17.5, y: 9.5}
  - id: 94faf5d2-18e1-4c95-8e6e-92331e66afd6
    name: coffin
    template: prop
    transform: {x: 9.5, y: 14.5}
    sprite: {image: coffin}
  - id: 975cf3bc-9666-41ce-85e4-79812ade79ad
    name: Mudge
    template: gravedigger
    transform: {x: 9.5, y: 5.5}
  - id: 9fa2f431-cc0e-4832-9a0f-7b1ae9ab7c46
    name: urn
    template: prop
    transform: {x: 14.5, y: 3.5}
  - id: a51ecfe1-ce2d-4793-abdd-89a95e966467
    name: Osric's coffin
    template: prop
    transform: {x: 7, y: 4.5}
    sprite: {image: coffin}
  - id: a5f8ed99-ed7d-4209-98ce-5ff8478d5a4f
    name: the rat
    template: rat
    transform: {x: 3.5, y: 14.5}
  - id: af1f1843-62f1-4275-93d5-c2e0eaad48dc
    template: gate
    transform: {x: 25.5, y: 9.5}
    script:
      arguments: {opened_by: lantern lit}
  - id: b30467bd-5eb8-4f25-8711-dfe51ac8d7b8
    name: urn
    template: prop
    transform: {x: 27.5, y: 3.5}
  - id: b34adfc2-f870-4c49-acf9-f06ce19a1087
    template: candles
    transform: {x: 19.5, y: 14.5}
  - id: b4bc80a2-03fd-4c32-af31-ad1d9d17dfba
    template: gravestone
    transform: {x: 22.5, y: 8.5}
    script:
      arguments: {words: lantern}
  - id: b6370782-ae46-4bba-aa8b-017fc97725ed
    name: coffin
    template: prop
    transform: {x: 3.5, y: 4.5}
    sprite: {image: coffin}
  - id: bb5b1e2d-8c88-4048-8896-bd17f08d2169
    template: torch
    transform: {x: 4.5, y: 2.5}
  - id: c37ad5b5-0731-4ed4-a805-512ba83a8f90
    template: candles
    transform: {x: 22.2, y: 3.5}
  - id: c6353f53-281b-4637-ba45-963841e361d4
    name: urn
    template: prop
    transform: {x: 17.5, y: 14.5}
  - id: c9c10474-4487-4f49-926b-0f5480e2aa9b
    template: gate
    transform: {x: 6.5, y: 9.5}
  - id: ca7bf40e-fd91-4411-88bd-5c183a454614
    template: lantern
    transform: {x: 21, y: 13}
  - id: cea41879-75d6-483d-aab4-01afee4b0147
    template: bones
    transform: {x: 12.5, y: 12.5}
  - id: cea6d980-ded6-432a-8079-b38034bbc9eb
    template: torch
    transform: {x: 9.5, y: 2.5}
  - id: dfaa6117-4ddd-42c3-a8e1-95c87fd2ca03
    template: chest
    transform: {x: 21, y: 3.5}
  - id: e8c00c3f-c1f3-4a00-a3b1-101b5f977c17
    template: torch
    transform: {x: 3.5, y: 10.5}
  - id: e9371a3a-7003-48e3-a4c9-d9f55ece1f33
    template: candles
    transform: {x: 19.8, y: 3.5}
  - id: eba3492e-a971-4708-b002-348b7549035f
    template: skeleton
    transform: {x: 23.5, y: 4.5}
  - id: ef510a3a-7a42-4b11-9e62-86cd908b4c2c
    template: gate
    transform: {x: 26.5, y: 9.5}
    script:
      arguments: {opened_by: lantern lit}
  - id: f6a10e99-f848-4f36-b3bd-1fb5f08e9821
    name: coffin
    template: prop
    transform: {x: 11.5, y: 14.5}
    sprite: {image: coffin}
  - id: f8721cb6-a320-4d78-a31c-9a9626da68c2
    template: skeleton
    transform: {x: 15.5, y: 12.5}
  - id: f8863567-59ce-4726-93a1-3f86fa8b5c6d
    name: urn
    template: prop
    transform: {x: 27.5, y: 4.5}
  - id: fafff89d-5b2b-4d77-aeac-550d8b19e8a9
    template: candles
    transform: {x: 2.5, y: 8.5}
  - id: fb94e231-7717-4365-b1ab-49951932f704
    template: bones
    transform: {x: 26.5, y: 4.5}
