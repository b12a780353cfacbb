title: The Conditional-Mean Barrier
author: the course's contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns:
  [".*", "**/.*", _build, benchmarks, course_lib, course_tools, dist, docs, node_modules, solutions,
   tests]

execute:
  # Sphinx skips unchanged notebooks by itself. Jupyter's cache would miss edits to course_lib.
  execute_notebooks: force
  timeout: 600

parse:
  myst_enable_extensions: [deflist, dollarmath]

html:
  home_page_in_navbar: true

# Put the address of your public repository here, and Binder and Colab buttons appear.
repository:
  url: ""
  branch: main

launch_buttons:
  colab_url: ""
  binderhub_url: ""

latex:
  use_jupyterbook_latex: false

sphinx:
  recursive_update: true
  config:
    # Jupyter Book's defaults, less those that fetch scripts from elsewhere.
    extensions:
      - sphinx_copybutton
      - sphinx_comments
      - sphinx.ext.autodoc
      - myst_nb
      - jupyter_book
      - sphinx_external_toc
      - sphinx_book_theme
      - course_tools.site
    nb_execution_show_tb: true
    nb_ipywidgets_js: {}
    nb_merge_streams: true
    nb_output_stderr: warn
    autodoc_member_order: bysource
    autodoc_typehints: none
    add_module_names: false
    toc_object_entries: false
    myst_heading_anchors: 3
    html_context:
      default_mode: auto
    html_theme_options:
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
      navigation_with_keys: false
      logo:
        text: The Conditional-Mean Barrier
