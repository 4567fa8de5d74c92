"""What Web IDL gives every call: its exception, and the conversion of its arguments."""
