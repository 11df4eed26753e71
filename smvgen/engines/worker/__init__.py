"""The process that runs PyNuSMV. It must stay valid Python 3.6, and import nothing of smvgen."""
