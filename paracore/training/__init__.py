"""The one trainer, and the formats it stores."""
