postDelete:
  ignoreTimeoutError: false
