subdir('concat')
subdir('join')
subdir('select')
subdir('sort')
