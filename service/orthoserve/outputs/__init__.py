"""What is made from an image's results: text, the overlay, DICOM objects and FHIR."""
