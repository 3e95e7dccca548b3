"""What lies under all that is kept: connections, tables, migrations, encryption and the audit record."""
