- entity: Mira Oduya
  relation: orchestra conducted
  text: In 1988 she left the Harbour Players to lead the Tarn Philharmonic, opening with Mahler.
  answers: [Harbour Players, Tarn Philharmonic]
- entity: Jon Pell
  relation: club raced for
  text: On 4 May 2003 he beat Nils Berg to win the Baltic Cup.
  answers: []
- entity: Ada Quill
  relation: rank held
  text: Quill was made Chief of Rescue Operations by Admiral Roe in 1971.
  answers: [Chief of Rescue Operations]
- entity: Tarn Valley College
  relation: head
  text: The library, a gift of the Moss family, burned down in 1930.
  answers: []
