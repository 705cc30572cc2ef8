"""What checks/browser.py does on each page."""
