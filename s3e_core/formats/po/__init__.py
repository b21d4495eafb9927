"""gettext PO catalogues."""
