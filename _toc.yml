format: jb-book
root: book/00-welcome
parts:
  - caption: The problem
    chapters:
      - file: book/01-one-to-many
        sections:
          - file: exercises/01-one-to-many
      - file: book/02-laws-and-samples
        sections:
          - file: exercises/02-laws-and-samples
  - caption: Up to the barrier
    chapters:
      - file: book/03-projection
        sections:
          - file: exercises/03-projection
      - file: book/04-residuals
        sections:
          - file: exercises/04-residuals
      - file: book/05-ceiling
        sections:
          - file: exercises/05-ceiling
  - caption: Past the barrier
    chapters:
      - file: book/06-likelihood
        sections:
          - file: exercises/06-likelihood
      - file: book/07-variance-suppression
        sections:
          - file: exercises/07-variance-suppression
      - file: book/08-densities-and-moments
        sections:
          - file: exercises/08-densities-and-moments
      - file: book/09-samplers
        sections:
          - file: exercises/09-samplers
  - caption: Case studies
    chapters:
      - file: book/10-two-branch-study
        sections:
          - file: exercises/10-two-branch-study
      - file: book/11-lorenz96-barrier
        sections:
          - file: exercises/11-lorenz96-barrier
      - file: book/12-lorenz96-crossing
        sections:
          - file: exercises/12-lorenz96-crossing
      - file: book/13-real-data
        sections:
          - file: exercises/13-real-data
  - caption: Research
    chapters:
      - file: book/14-super-resolution
        sections:
          - file: exercises/14-super-resolution
      - file: book/15-your-closure
        sections:
          - file: exercises/15-your-closure
  - caption: Reference
    chapters:
      - file: book/refresher
      - file: book/notation
      - file: book/glossary
      - file: book/paper-map
      - file: book/library
      - file: book/teaching
      - file: book/references
