"""The Jinja templates that hold all SMV text. Installed as `smvgen.templates`."""
