name: slugs
mission: Give every post a readable address.
gate: node --test-reporter=tap test/link.test.js
phases:
  - id: slug-titles
    objective: slug(title) gives lower-case words and numbers joined by hyphens. Accented letters lose their accents.
    owns: [src/slug.js]
    fitness: node --test-reporter=tap test/slug.test.js
    expect: 3
    lineages:
      - { id: replace, brief: Replace what is not a letter or a digit. }
      - { id: split, brief: Split the title into words and join them. }
