{% let _ = extref %}
