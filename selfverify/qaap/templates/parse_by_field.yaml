# Further examples for Parse, shown only if a chosen spec's query has a field of that type.
anchor:
  - ["Who succeeded Ada Quill as coach of Moss Rovers?", {entity: Moss Rovers, relation: coach, answer_key: object, others: [Ada Quill]}]
quantity:
  - ["Which Skarvik ferries carry 300 passengers or more?", {entity: Skarvik, relation: ferry, answer_key: object, others: []}]
