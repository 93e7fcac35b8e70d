load_from:
  - python_module:
      module_name: ufz_dagster.definitions
