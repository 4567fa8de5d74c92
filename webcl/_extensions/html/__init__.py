"""WEBCL_html_image and WEBCL_html_video, on Pillow."""
