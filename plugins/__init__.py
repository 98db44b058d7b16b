"""The built-in plugins. They use the public hooks and `workbench.api`, like anyone's."""
