test('count-tests', find_program('test-count-tests'), timeout: 120)
