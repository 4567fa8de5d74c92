"""The rules that have no test, because nothing can bring their condition about, each with the reason."""

UNPROVOKED: dict[str, str] = {
    "WEBCL_html_video.createImage.bad-format": "The method has no parameter for a format.",
    "WEBCL_html_video.createImage.unsupported-format": "Frames are 8-bit RGBA, which all devices have.",
    "KHR_gl_sharing.createFromGLTexture.unsupported-level": "Every mip level can be shared.",
}
