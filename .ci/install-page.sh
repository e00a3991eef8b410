# Browsers for the flame graph page, a font for its labels, and a strict XML parser for the SVG.
apt_install chromium firefox-esr fonts-liberation libxml2-utils
