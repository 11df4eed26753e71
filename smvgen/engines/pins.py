"""The files that make up the private PyNuSMV, each with its SHA-256."""

MIRROR_VARIABLE = "SMVGEN_CONDA_CHANNEL"
PYNUSMV_VERSION = "1.0rc8"
WHEELS = {
    f"pynusmv=={PYNUSMV_VERSION}": "779ac2054ab9d86a3e6d062ff6cad841ba73ec499437481f3276978edb68fdb3",
    "pyparsing==2.4.7": "ef9d7589ef3c200abe66653d3f1ab1033c3c419ae9b9bdb1240a85b024efc88b",
}
# Of Python's dependencies, only those that the worker loads. The smallest is first.
CONDA_PACKAGES = {
    "libzlib-1.3.2-h25fd6f3_3.conda": "eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736",
    "python-3.6.15-hb7a2778_0_cpython.tar.bz2": "439a34f8bfb5b7860eea8361fbff192420df66bf8f399edadb0049f3468d68de",
    "libgcc-16.2.0-ha9f2e26_7.conda": "e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea",
    "libstdcxx-16.2.0-h934c35e_7.conda": "fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745",
}
