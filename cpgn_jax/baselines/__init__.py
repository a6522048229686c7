"""The systems that CPGN's paper compares with. No shipped model uses them."""
