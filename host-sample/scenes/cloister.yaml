version: 1
title: The Cloister
script: rooms/cloister
tiles: |
  %%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%
  %##############################%
  %########....##################%
  %########.__.##################%
  %#########__###########.......#%
  %#########__###########.......#%
  %#........__....,....##..__...#%
  %#........__...,,....##..__...#%
  %#..,...,.__.........##..__..,#%
  %#,..................##..__...#%
  %#.......~~~~........##..__...#%
  %#..,...~~~~~~.,.....##..__.,.#%
  %#.......~~~~........####__####%
  %#..,..,..........,..####__####%
  %#..............,.............#%
  %#...,....,.....,......,....,.#%
  %#.........................,..#%
  %##############################%
  %##############################%
  %%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%
entities:
  - id: 046a902c-9741-402b-b76f-3c33104ae286
    template: skeleton
    transform: {x: 24.5, y: 7.5}
  - id: 04867e82-5a32-4377-8c81-13e9c40a2f64
    template: chest
    transform: {x: 26, y: 5}
    script:
      arguments: {holds: key}
  - id: 069621f3-2ea0-4d9b-839b-3cc8761b94de
    name: Maud
    template: widow
    transform: {x: 8, y: 8.5}
  - id: 089fa8ad-de8d-4f53-bc2c-67ffccc2fc66
    template: candles
    transform: {x: 12.5, y: 2.5}
  - id: 0bd305fe-5684-4fde-8ad2-58fe6c981eb7
    template: brazier
    transform: {x: 2.5, y: 12.5}
  - id: 0f70cf46-0251-4a7c-93ed-556b49648841
    template: pillar
    transform: {x: 6.5, y: 15}
  - id: 0fbea0ed-2310-4847-8899-70bc2e2e07d5
    template: gravestone
    transform: {x: 17.5, y: 11.5}
    script:
      arguments: {words: maud}
  - id: 124f13f7-626d-422d-b458-98224921b40d
    template: torch
    transform: {x: 24.5, y: 3.5}
  - id: 17451515-d027-4c3b-8f40-9c655c850750
    template: bones
    transform: {x: 29.5, y: 11.5}
  - id: 1a40ad97-3bf0-4f28-bb5d-4138abb2287b
    template: bones
    transform: {x: 28.5, y: 10.5}
  - id: 1aacee39-c0e1-443e-b37f-cd6f62f0a3da
    template: candles
    transform: {x: 18.5, y: 7.8}
  - id: 1d409f0f-3de6-495c-be47-1679265f4a3d
    template: candles
    transform: {x: 3.5, y: 16.5}
  - id: 28b32b9b-6ad4-4f72-80b3-ef4fb1c43059
    template: bones
    transform: {x: 27.5, y: 5.5}
  - id: 2c17ff6a-4e2b-47ca-bd97-684cc373c9de
    template: bones
    transform: {x: 28.5, y: 8.5}
  - id: 2fb1f7b8-e550-4d13-9157-aa5de404e643
    template: gate
    transform: {x: 26.5, y: 13.5}
    script:
      arguments: {opened_by: met Maud}
  - id: 35d5b158-4fed-4980-802c-11c71e5c9738
    name: urn
    template: prop
    transform: {x: 29.5, y: 4.5}
  - id: 385d4b7a-4626-4673-b720-1a8ecf4f8b8e
    template: gravestone
    transform: {x: 19.5, y: 11.5}
    script:
      arguments: {words: goose}
  - id: 3c46d0d6-e7b0-4630-b1e6-d178da14b49a
    template: torch
    transform: {x: 27.5, y: 3.5}
  - id: 3f1fd2e1-9a5e-424b-8ce8-9980e19fbaca
    name: urn
    template: prop
    transform: {x: 20.5, y: 6.5}
  - id: 3f4bbf55-bc5f-4981-b004-ba0dec34f56d
    template: candles
    transform: {x: 18.5, y: 11.8}
  - id: 4a12f003-b6c4-47ce-bdf5-9d6911cfb558
    template: torch
    transform: {x: 28.5, y: 13.5}
  - id: 4af43ebb-bf0e-46bc-9c72-0d88c771c192
    name: statue
    template: prop
    transform: {x: 14.5, y: 6.5}
    sprite: {image: statue}
  - id: 4d1f4225-eabd-4111-951e-69b29af4af8e
    template: gravestone
    transform: {x: 19.5, y: 7.5}
    script:
      arguments: {words: edith}
  - id: 508fa71a-29bf-49b9-b733-b67e18a1ff09
    template: stairs
    transform: {x: 11, y: 2.5}
    script:
      arguments: {from: cloister, to: cistern}
  - id: 615a7fb0-a3e7-4908-acb7-9ec0eedfb99f
    template: bones
    transform: {x: 23.5, y: 6.5}
  - id: 62ba1dc9-7972-4f71-bb88-8e47d3111d2e
    template: torch
    transform: {x: 18.5, y: 5.5}
  - id: 65481427-28e2-4a6c-84fe-36277a69f9eb
    template: torch
    transform: {x: 12.5, y: 5.5}
  - id: 70b92719-cdbc-46f6-b253-5a3dea2a7072
    template: candles
    transform: {x: 29.5, y: 9.5}
  - id: 7a519f8d-5fc8-4074-803a-31b639bb6959
    template: candles
    transform: {x: 9.5, y: 2.5}
  - id: 7e914f14-8323-4eeb-ad3b-fc81a18c6744
    name: urn
    template: prop
    transform: {x: 23.5, y: 4.5}
  - id: 830774bc-cf15-4a1a-a6be-13bd630f8d00
    name: urn
    template: prop
    transform: {x: 29.5, y: 16.5}
  - id: 85bf9d53-daab-435b-af3a-3e49313bde50
    template: torch
    transform: {x: 9.5, y: 5.5}
  - id: 880e7f87-2b59-4d9b-b1c3-df84de2a0635
    template: pillar
    transform: {x: 16.2, y: 15}
  - id: 895dceb1-527f-4a79-ab03-65eac5ba0841
    template: bones
    transform: {x: 24.5, y: 10.5}
  - id: 8f215935-197b-4c12-a8bb-771f718c5f07
    template: door
    transform: {x: 10.5, y: 5.5}
  - id: 95aef666-7103-4747-bb1f-1e042682e3ac
    template: chest
    transform: {x: 2.5, y: 16.5}
  - id: 97d0ad7f-01b3-418c-91e2-3552737572cd
    template: pillar
    transform: {x: 12.5, y: 15}
  - id: 9eb8a517-159f-40ca-ba1a-339ac631a60e
    template: pillar
    transform: {x: 16.2, y: 10}
  - id: a3e409f5-1d20-440f-9e71-d8491945545f
    template: torch
    transform: {x: 23.5, y: 13.5}
  - id: af2e422c-16fa-4543-88fc-19e0cec5f8d1
    name: Osric
    template: knight
    transform: {x: 3.5, y: 9}
  - id: b56dd91d-31fe-43a2-b8a8-c265897d6e24
    template: gravestone
    transform: {x: 17.5, y: 7.5}
    script:
      arguments: {words: anselm}
  - id: b597e257-a8d0-437c-924f-919ef6383f32
    template: pillar
    transform: {x: 6.5, y: 12.5}
  - id: b872ba8f-f3d0-4a49-976b-69d2b7bc5a0f
    template: candles
    transform: {x: 23.5, y: 11.5}
  - id: b973f750-7f5a-4617-972a-6237bbd503d6
    name: urn
    template: prop
    transform: {x: 2.5, y: 14.5}
  - id: ba91b05a-1e38-499b-bede-ce32c0f125d9
    template: skeleton
    transform: {x: 28.5, y: 6.5}
  - id: bcb9e4c2-28ab-4879-a123-7be12abef7da
    name: the rat
    template: rat
    transform: {x: 15.5, y: 16.5}
  - id: c09cb9a6-9f20-455b-a987-1c0a074c83b7
    template: pillar
    transform: {x: 9.5, y: 15}
  - id: c0fac0d0-654b-490a-b5cc-cf8e45bdca56
    template: pillar
    transform: {x: 6.5, y: 10}
  - id: c7cd3eca-860d-4f1c-9ed3-d30dcd6700f5
    template: stairs
    transform: {x: 3.5, y: 7.5}
    script:
      arguments: {from: cloister}
  - id: c8285b7c-6c71-4f79-8852-c052331753ce
    name: urn
    template: prop
    transform: {x: 29.5, y: 15.5}
  - id: cfc7f24c-3260-4772-8677-ba15c0e1212b
    template: torch
    transform: {x: 5.5, y: 5.5}
  - id: d3e0565f-2fe7-4000-bd32-d843f8a914f0
    template: brazier
    transform: {x: 11, y: 16.5}
  - id: d41e3b74-a480-4462-adef-63b8955a6b08
    name: statue
    template: prop
    transform: {x: 11, y: 11.5}
    sprite: {image: statue}
  - id: dd7bef7c-ee9f-479a-8aa9-b42ca0edd98b
    template: door
    transform: {x: 11.5, y: 5.5}
  - id: e8b54821-7fa6-4fa8-91a0-bf306810815d
    template: bones
    transform: {x: 21.5, y: 15.5}
  - id: f52a953e-e059-4c4b-8c97-acde8eea0695
    name: statue
    template: prop
    transform: {x: 7.5, y: 6.5}
    sprite: {image: statue}
  - id: f8ad0e2f-9fbe-4561-a368-557a3fff2339
    template: gate
    transform: {x: 25.5, y: 13.5}
    script:
      arguments: {opened_by: met Maud}
