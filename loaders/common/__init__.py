"""What every layer speaks of: files, pictures, reports, and the fields that formats share."""
