- entity: Mira Oduya
  relation: orchestra conducted
  text: Oduya joined the Harbour Players in 1979. She won the Moss Prize in Vienna in 1984. In 1988 she left for the Tarn Philharmonic, opening with Mahler. She took over the Lakeside Opera in 2002.
  answers: [Harbour Players, Tarn Philharmonic, Lakeside Opera]
- entity: Ada Quill
  relation: rank held
  text: Ada Quill was made Chief of Rescue Operations by Nils Berg in 1971. From 1975 she was Harbour Master of Skarvik.
  answers: [Chief of Rescue Operations, Harbour Master of Skarvik]
