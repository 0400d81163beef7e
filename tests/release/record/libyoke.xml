<abi-corpus version='2.1' soname='libyoke.so.0'>
  <elf-function-symbols>
    <elf-symbol name='yoke_algorithm_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_algorithm_start' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_arg_device' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_arg_host' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_arg_host_const' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_arg_image' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_arg_int' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_arg_kept' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_arg_length' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_arg_local' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_arg_real' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_arg_sampler' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_arg_stage_input' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_arg_stage_output' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_arg_uint' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_arg_value' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_array_adopt' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_array_as' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_array_copy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_array_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_array_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_array_fill' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_array_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_array_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_array_resize' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_array_slice' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_array_view' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_array_write' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_compile' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_compile_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_compile_file' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_device_at' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_device_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_device_handles' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_device_measure' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_device_rank' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_device_traffic' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_driver_notes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_embedded_program' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_error' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_error_status' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_event_cancel' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_event_done' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_event_done_within' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_event_on_end' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_event_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_event_times' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_event_wait' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_item_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_item_barrier_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_item_length_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_kernel_at' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_kernel_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_kernel_find' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_kernel_limits' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_kernel_prepare' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_last_report' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_launch_footprints' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_link' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_locked_alloc' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_locked_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_now' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_on_device_lost' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_open_devices' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_pipeline_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_pipeline_flush' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_pipeline_pop' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_pipeline_push' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_pipeline_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_pool_add_devices' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_pool_barrier' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_pool_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_pool_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_pool_submit' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_pool_wait' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_preprocess' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_program_build' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_program_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_program_warnings' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_sequence_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_start' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_start_copy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_start_copy_rect' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_start_devices' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_start_fill' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_start_fill_rect' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_start_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_start_read_rect' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_start_view' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_start_write' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_start_write_rect' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_time_commands' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_unit_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='run.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='yoke_status' id='27bdb467'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='YOKE_OK' value='0'/>
      <enumerator name='YOKE_ERROR_ARGUMENT' value='1'/>
      <enumerator name='YOKE_ERROR_NO_DEVICE' value='2'/>
      <enumerator name='YOKE_ERROR_FILE' value='3'/>
      <enumerator name='YOKE_ERROR_COMPILE' value='4'/>
      <enumerator name='YOKE_ERROR_BOUNDS' value='5'/>
      <enumerator name='YOKE_ERROR_MEMORY' value='6'/>
      <enumerator name='YOKE_ERROR_DEVICE' value='7'/>
      <enumerator name='YOKE_ERROR_CANCELLED' value='8'/>
      <enumerator name='YOKE_ERROR_FORKED' value='9'/>
      <enumerator name='YOKE_ERROR_KERNEL' value='10'/>
      <enumerator name='YOKE_ERROR_TIME' value='11'/>
    </enum-decl>
    <type-decl name='long int' size-in-bits='64' id='95e97e5e'/>
    <class-decl name='yoke_algorithm' size-in-bits='832' is-struct='yes' visibility='default' id='b609ca4f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='operation' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='args' type-id='a7658163' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='arg_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='chunks' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='expression' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='names' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='combine' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='identity' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='low' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='high' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='devices' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='shares' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='share_count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='in_order' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_arg' size-in-bits='256' is-struct='yes' visibility='default' id='1bb8bad2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='element_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='as' type-id='ac5ab595' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5e' id='0c9942d2'/>
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='yoke_algorithm' type-id='b609ca4f' id='e9d30c3e'/>
    <typedef-decl name='yoke_arg' type-id='1bb8bad2' id='b5cf252b'/>
    <typedef-decl name='yoke_context' type-id='a6cc69bd' id='e57206a0'/>
    <typedef-decl name='yoke_event' type-id='13544a4e' id='5e9d8e13'/>
    <typedef-decl name='yoke_status' type-id='27bdb467' id='a8ae9d5b'/>
    <union-decl name='__anonymous_union__' size-in-bits='64' is-anonymous='yes' visibility='default' id='ac5ab595'>
      <data-member access='public'>
        <var-decl name='i' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='u' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='real' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='a0eb0f08' const='yes' id='c80c3491'/>
    <pointer-type-def type-id='c80c3491' size-in-bits='64' id='a6370261'/>
    <qualified-type-def type-id='e9d30c3e' const='yes' id='cd32100e'/>
    <pointer-type-def type-id='cd32100e' size-in-bits='64' id='29cf68ac'/>
    <qualified-type-def type-id='b5cf252b' const='yes' id='a827a2db'/>
    <pointer-type-def type-id='a827a2db' size-in-bits='64' id='a7658163'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='e57206a0' size-in-bits='64' id='975b7efd'/>
    <pointer-type-def type-id='5e9d8e13' size-in-bits='64' id='0bdecbf4'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='yoke_algorithm_run' mangled-name='yoke_algorithm_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_algorithm_run'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='29cf68ac'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_algorithm_start' mangled-name='yoke_algorithm_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_algorithm_start'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='29cf68ac'/>
      <return type-id='0bdecbf4'/>
    </function-decl>
    <class-decl name='yoke_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='a6cc69bd'/>
    <class-decl name='yoke_event' is-struct='yes' visibility='default' is-declaration-only='yes' id='13544a4e'/>
  </abi-instr>
  <abi-instr address-size='64' path='arguments.c' language='LANG_C11'>
    <enum-decl name='yoke_type' id='b94193f5'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='YOKE_BYTES' value='0'/>
      <enumerator name='YOKE_I8' value='1'/>
      <enumerator name='YOKE_U8' value='2'/>
      <enumerator name='YOKE_I16' value='3'/>
      <enumerator name='YOKE_U16' value='4'/>
      <enumerator name='YOKE_I32' value='5'/>
      <enumerator name='YOKE_U32' value='6'/>
      <enumerator name='YOKE_I64' value='7'/>
      <enumerator name='YOKE_U64' value='8'/>
      <enumerator name='YOKE_F16' value='9'/>
      <enumerator name='YOKE_F32' value='10'/>
      <enumerator name='YOKE_F64' value='11'/>
      <enumerator name='YOKE_STRUCT' value='12'/>
    </enum-decl>
    <class-decl name='yoke_image' size-in-bits='640' is-struct='yes' visibility='default' id='22093a97'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='channels' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='normalized' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='width' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='height' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='depth' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='pixels' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='array' type-id='fcfbe463' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='row_pitch' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='slice_pitch' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='order' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='yoke_array' type-id='ddd54c13' id='2f12aa62'/>
    <typedef-decl name='yoke_image' type-id='22093a97' id='3191cdfe'/>
    <typedef-decl name='yoke_type' type-id='b94193f5' id='b553c911'/>
    <qualified-type-def type-id='3191cdfe' const='yes' id='5e1252ce'/>
    <pointer-type-def type-id='5e1252ce' size-in-bits='64' id='fad87cec'/>
    <pointer-type-def type-id='2f12aa62' size-in-bits='64' id='fcfbe463'/>
    <function-decl name='yoke_arg_int' mangled-name='yoke_arg_int' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_arg_int'>
      <parameter type-id='9da381c4'/>
      <return type-id='b5cf252b'/>
    </function-decl>
    <function-decl name='yoke_arg_uint' mangled-name='yoke_arg_uint' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_arg_uint'>
      <parameter type-id='9c313c2d'/>
      <return type-id='b5cf252b'/>
    </function-decl>
    <function-decl name='yoke_arg_real' mangled-name='yoke_arg_real' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_arg_real'>
      <parameter type-id='a0eb0f08'/>
      <return type-id='b5cf252b'/>
    </function-decl>
    <function-decl name='yoke_arg_local' mangled-name='yoke_arg_local' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_arg_local'>
      <parameter type-id='9c313c2d'/>
      <return type-id='b5cf252b'/>
    </function-decl>
    <function-decl name='yoke_arg_image' mangled-name='yoke_arg_image' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_arg_image'>
      <parameter type-id='fad87cec'/>
      <return type-id='b5cf252b'/>
    </function-decl>
    <function-decl name='yoke_arg_length' mangled-name='yoke_arg_length' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_arg_length'>
      <parameter type-id='8f92235e'/>
      <return type-id='b5cf252b'/>
    </function-decl>
    <function-decl name='yoke_arg_sampler' mangled-name='yoke_arg_sampler' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_arg_sampler'>
      <parameter type-id='8f92235e'/>
      <return type-id='b5cf252b'/>
    </function-decl>
    <function-decl name='yoke_arg_value' mangled-name='yoke_arg_value' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_arg_value'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='b5cf252b'/>
    </function-decl>
    <function-decl name='yoke_arg_host' mangled-name='yoke_arg_host' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_arg_host'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b553c911'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='b5cf252b'/>
    </function-decl>
    <function-decl name='yoke_arg_host_const' mangled-name='yoke_arg_host_const' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_arg_host_const'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b553c911'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='b5cf252b'/>
    </function-decl>
    <function-decl name='yoke_arg_device' mangled-name='yoke_arg_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_arg_device'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b553c911'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='b5cf252b'/>
    </function-decl>
    <class-decl name='yoke_array' is-struct='yes' visibility='default' is-declaration-only='yes' id='ddd54c13'/>
  </abi-instr>
  <abi-instr address-size='64' path='array.c' language='LANG_C11'>
    <qualified-type-def type-id='2f12aa62' const='yes' id='1df14852'/>
    <pointer-type-def type-id='1df14852' size-in-bits='64' id='9ad514e8'/>
    <function-decl name='yoke_array_create' mangled-name='yoke_array_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_array_create'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b553c911'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='fcfbe463'/>
    </function-decl>
    <function-decl name='yoke_array_adopt' mangled-name='yoke_array_adopt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_array_adopt'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b553c911'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='fcfbe463'/>
    </function-decl>
    <function-decl name='yoke_array_slice' mangled-name='yoke_array_slice' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_array_slice'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='fcfbe463'/>
    </function-decl>
    <function-decl name='yoke_array_as' mangled-name='yoke_array_as' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_array_as'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='b553c911'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='fcfbe463'/>
    </function-decl>
    <function-decl name='yoke_array_count' mangled-name='yoke_array_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_array_count'>
      <parameter type-id='9ad514e8'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='yoke_arg_kept' mangled-name='yoke_arg_kept' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_arg_kept'>
      <parameter type-id='fcfbe463'/>
      <return type-id='b5cf252b'/>
    </function-decl>
    <function-decl name='yoke_array_resize' mangled-name='yoke_array_resize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_array_resize'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_array_release' mangled-name='yoke_array_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_array_release'>
      <parameter type-id='fcfbe463'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='context.c' language='LANG_C11'>
    <type-decl name='int' size-in-bits='32' id='95e97e5f'/>
    <class-decl name='yoke_device_info' size-in-bits='832' is-struct='yes' visibility='default' id='2affade9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='id' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='vendor' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='driver' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='memory' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='units' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='fp64' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='shares_host_memory' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='largest_buffer' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='local_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='group_items' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='group_extent' type-id='c5bff621' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_handles' size-in-bits='256' is-struct='yes' visibility='default' id='102fe62d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='api' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='device' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='queue' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_traffic' size-in-bits='192' is-struct='yes' visibility='default' id='bfc339ff'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='bytes_up' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='bytes_down' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='yoke_device_info' type-id='2affade9' id='9a087104'/>
    <typedef-decl name='yoke_handles' type-id='102fe62d' id='64c8642c'/>
    <typedef-decl name='yoke_lost_fn' type-id='390191eb' id='949b5b0c'/>
    <typedef-decl name='yoke_traffic' type-id='bfc339ff' id='42430caa'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='192' id='c5bff621'>
      <subrange length='3' type-id='f0981eec' id='56f209d2'/>
    </array-type-def>
    <qualified-type-def type-id='e57206a0' const='yes' id='856c0fd0'/>
    <pointer-type-def type-id='856c0fd0' size-in-bits='64' id='031d268e'/>
    <qualified-type-def type-id='9a087104' const='yes' id='ccd88694'/>
    <pointer-type-def type-id='ccd88694' size-in-bits='64' id='36dc1d1a'/>
    <qualified-type-def type-id='36dc1d1a' const='yes' id='24cf69e5'/>
    <pointer-type-def type-id='24cf69e5' size-in-bits='64' id='c18390dd'/>
    <pointer-type-def type-id='5ba33c67' size-in-bits='64' id='390191eb'/>
    <pointer-type-def type-id='64c8642c' size-in-bits='64' id='1754658d'/>
    <pointer-type-def type-id='42430caa' size-in-bits='64' id='e37a6e77'/>
    <function-decl name='yoke_open' mangled-name='yoke_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_open'>
      <parameter type-id='80f4b756'/>
      <return type-id='975b7efd'/>
    </function-decl>
    <function-decl name='yoke_open_devices' mangled-name='yoke_open_devices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_open_devices'>
      <parameter type-id='c18390dd'/>
      <parameter type-id='8f92235e'/>
      <return type-id='975b7efd'/>
    </function-decl>
    <function-decl name='yoke_close' mangled-name='yoke_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_close'>
      <parameter type-id='975b7efd'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='yoke_finish' mangled-name='yoke_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_finish'>
      <parameter type-id='975b7efd'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_start_devices' mangled-name='yoke_start_devices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_start_devices'>
      <parameter type-id='975b7efd'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_time_commands' mangled-name='yoke_time_commands' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_time_commands'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='95e97e5f'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_device_count' mangled-name='yoke_device_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_device_count'>
      <parameter type-id='031d268e'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='yoke_device_at' mangled-name='yoke_device_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_device_at'>
      <parameter type-id='031d268e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='36dc1d1a'/>
    </function-decl>
    <function-decl name='yoke_device_handles' mangled-name='yoke_device_handles' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_device_handles'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='1754658d'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_on_device_lost' mangled-name='yoke_on_device_lost' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_on_device_lost'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='949b5b0c'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_device_traffic' mangled-name='yoke_device_traffic' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_device_traffic'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='e37a6e77'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_locked_alloc' mangled-name='yoke_locked_alloc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_locked_alloc'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='yoke_locked_free' mangled-name='yoke_locked_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_locked_free'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='yoke_driver_notes' mangled-name='yoke_driver_notes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_driver_notes'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-type size-in-bits='64' id='5ba33c67'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='embedded.c' language='LANG_C11'>
    <class-decl name='yoke_embedded' size-in-bits='320' is-struct='yes' visibility='default' id='0396dcb8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='format' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='math' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='source' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='kernels' type-id='6c428af1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='kernel_count' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_embedded_kernel' size-in-bits='640' is-struct='yes' visibility='default' id='bc93d5b8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='local_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='private_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='has_groups' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='has_barriers' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='built' type-id='20b03b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='call' type-id='a781db4f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='lengths' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='first_length' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='yoke_embedded' type-id='0396dcb8' id='f967004b'/>
    <typedef-decl name='yoke_embedded_kernel' type-id='bc93d5b8' id='d1c06af1'/>
    <typedef-decl name='yoke_program' type-id='73da8c32' id='b5317c0f'/>
    <array-type-def dimensions='1' type-id='eaa32e2f' size-in-bits='192' id='20b03b60'>
      <subrange length='3' type-id='f0981eec' id='56f209d2'/>
    </array-type-def>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='f967004b' const='yes' id='3bb861fb'/>
    <pointer-type-def type-id='3bb861fb' size-in-bits='64' id='d441fc03'/>
    <qualified-type-def type-id='d1c06af1' const='yes' id='c90e23c1'/>
    <pointer-type-def type-id='c90e23c1' size-in-bits='64' id='6c428af1'/>
    <pointer-type-def type-id='8f81e833' size-in-bits='64' id='a781db4f'/>
    <qualified-type-def type-id='eaa32e2f' const='yes' id='83be723c'/>
    <pointer-type-def type-id='83be723c' size-in-bits='64' id='7acd98a2'/>
    <pointer-type-def type-id='b5317c0f' size-in-bits='64' id='03b81700'/>
    <function-decl name='yoke_embedded_program' mangled-name='yoke_embedded_program' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_embedded_program'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='d441fc03'/>
      <return type-id='03b81700'/>
    </function-decl>
    <class-decl name='yoke_program' is-struct='yes' visibility='default' is-declaration-only='yes' id='73da8c32'/>
    <function-type size-in-bits='64' id='8f81e833'>
      <parameter type-id='7acd98a2'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='event.c' language='LANG_C11'>
    <class-decl name='yoke_times' size-in-bits='256' is-struct='yes' visibility='default' id='75749a00'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='is_estimate' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='submitted' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='started' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ended' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='command' type-id='13544a4e' id='ede41bc5'/>
    <typedef-decl name='yoke_ended_fn' type-id='39a729c0' id='38c69894'/>
    <typedef-decl name='yoke_times' type-id='75749a00' id='2976b419'/>
    <pointer-type-def type-id='ede41bc5' size-in-bits='64' id='8d906d48'/>
    <pointer-type-def type-id='125306f6' size-in-bits='64' id='39a729c0'/>
    <pointer-type-def type-id='2976b419' size-in-bits='64' id='80e61016'/>
    <function-decl name='yoke_event_wait' mangled-name='yoke_event_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_event_wait'>
      <parameter type-id='8d906d48'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_event_on_end' mangled-name='yoke_event_on_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_event_on_end'>
      <parameter type-id='8d906d48'/>
      <parameter type-id='38c69894'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_event_done' mangled-name='yoke_event_done' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_event_done'>
      <parameter type-id='8d906d48'/>
      <return type-id='95e97e5f'/>
    </function-decl>
    <function-decl name='yoke_event_done_within' mangled-name='yoke_event_done_within' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_event_done_within'>
      <parameter type-id='8d906d48'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='95e97e5f'/>
    </function-decl>
    <function-decl name='yoke_event_cancel' mangled-name='yoke_event_cancel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_event_cancel'>
      <parameter type-id='8d906d48'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='yoke_event_release' mangled-name='yoke_event_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_event_release'>
      <parameter type-id='8d906d48'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='yoke_now' mangled-name='yoke_now' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_now'>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='yoke_event_times' mangled-name='yoke_event_times' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_event_times'>
      <parameter type-id='8d906d48'/>
      <parameter type-id='80e61016'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-type size-in-bits='64' id='125306f6'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a8ae9d5b'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='launch.c' language='LANG_C11'>
    <class-decl name='yoke_declaration' size-in-bits='448' is-struct='yes' visibility='default' id='cb807ff2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='output_only' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='param' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='per_item' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='range' type-id='9fe6a42b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='halo' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='reduction' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_footprint' size-in-bits='256' is-struct='yes' visibility='default' id='12513dc5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='touched' type-id='c1c22e6c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='written' type-id='c1c22e6c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_launch' size-in-bits='1728' is-struct='yes' visibility='default' id='5c78f325'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='dimensions' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kernel' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='global' type-id='c5bff621' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='local' type-id='c5bff621' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='offset' type-id='c5bff621' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='args' type-id='a7658163' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='arg_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='800'>
        <var-decl name='chunks' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='devices' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='shares' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='share_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='992'>
        <var-decl name='verify' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='progress' type-id='095b4597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='chunk_done' type-id='e6061143' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='print' type-id='c38a72e1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='declarations' type-id='468c69cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='declaration_count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='shared_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='time_limit' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='in_order' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='algorithm' type-id='29cf68ad' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='program' type-id='03b81700' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='yoke_chunk_fn' type-id='52c93484' id='e6061143'/>
    <typedef-decl name='yoke_declaration' type-id='cb807ff2' id='6ca6276f'/>
    <typedef-decl name='yoke_footprint' type-id='12513dc5' id='4f186760'/>
    <typedef-decl name='yoke_launch' type-id='5c78f325' id='1dfc1e72'/>
    <typedef-decl name='yoke_print_fn' type-id='b06bf047' id='c38a72e1'/>
    <typedef-decl name='yoke_progress_fn' type-id='8052541e' id='095b4597'/>
    <typedef-decl name='yoke_range_fn' type-id='059c6675' id='9fe6a42b'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='128' id='c1c22e6c'>
      <subrange length='2' type-id='f0981eec' id='52efc4ef'/>
    </array-type-def>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <qualified-type-def type-id='b609ca4f' const='yes' id='cd32100f'/>
    <pointer-type-def type-id='cd32100f' size-in-bits='64' id='29cf68ad'/>
    <qualified-type-def type-id='6ca6276f' const='yes' id='58430c7f'/>
    <pointer-type-def type-id='58430c7f' size-in-bits='64' id='468c69cf'/>
    <qualified-type-def type-id='1dfc1e72' const='yes' id='44070e42'/>
    <pointer-type-def type-id='44070e42' size-in-bits='64' id='7f1badb8'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='b82c546b' size-in-bits='64' id='b06bf047'/>
    <pointer-type-def type-id='448071f2' size-in-bits='64' id='52c93484'/>
    <pointer-type-def type-id='7c5064e4' size-in-bits='64' id='8052541e'/>
    <pointer-type-def type-id='cd057e59' size-in-bits='64' id='059c6675'/>
    <pointer-type-def type-id='4f186760' size-in-bits='64' id='21f15575'/>
    <function-decl name='yoke_run' mangled-name='yoke_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_run'>
      <parameter type-id='03b81700'/>
      <parameter type-id='7f1badb8'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_start' mangled-name='yoke_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_start'>
      <parameter type-id='03b81700'/>
      <parameter type-id='7f1badb8'/>
      <return type-id='0bdecbf4'/>
    </function-decl>
    <function-decl name='yoke_launch_footprints' mangled-name='yoke_launch_footprints' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_launch_footprints'>
      <parameter type-id='03b81700'/>
      <parameter type-id='7f1badb8'/>
      <parameter type-id='21f15575'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-type size-in-bits='64' id='b82c546b'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='448071f2'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='713a56f5'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='7c5064e4'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='cd057e59'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='program.c' language='LANG_C11'>
    <class-decl name='yoke_compile_options' size-in-bits='384' is-struct='yes' visibility='default' id='9e5e5df2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='math' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='defines' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='include_dirs' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='opencl_options' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='format' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_group_limits' size-in-bits='448' is-struct='yes' visibility='default' id='5b6a26aa'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='multiple' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='items' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='extent' type-id='c5bff621' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='local_free' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='local_used' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_kernel_info' size-in-bits='512' is-struct='yes' visibility='default' id='d09faaa0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='params' type-id='8758a942' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='param_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='observes_groups' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='required_local' type-id='c5bff621' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='attributes' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='may_print' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_member_info' size-in-bits='384' is-struct='yes' visibility='default' id='615404d1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='layout' type-id='85ebdfc1' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_param_info' size-in-bits='512' is-struct='yes' visibility='default' id='4ed02208'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type_name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='element_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='lanes' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='is_const' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='is_volatile' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='is_restrict' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='spelling' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='layout' type-id='85ebdfc2' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_struct_info' size-in-bits='128' is-struct='yes' visibility='default' id='a0092904'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='members' type-id='a7b3e23d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='member_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='is_union' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='yoke_compile_options' type-id='9e5e5df2' id='bbd6c93b'/>
    <typedef-decl name='yoke_group_limits' type-id='5b6a26aa' id='9c20303d'/>
    <typedef-decl name='yoke_kernel_info' type-id='d09faaa0' id='e4809271'/>
    <typedef-decl name='yoke_member_info' type-id='615404d1' id='2f89c764'/>
    <typedef-decl name='yoke_param_info' type-id='4ed02208' id='fa549aef'/>
    <typedef-decl name='yoke_struct_info' type-id='a0092904' id='260daca1'/>
    <qualified-type-def type-id='bbd6c93b' const='yes' id='6ea5ae6b'/>
    <pointer-type-def type-id='6ea5ae6b' size-in-bits='64' id='6fd15053'/>
    <qualified-type-def type-id='e4809271' const='yes' id='a0c848c1'/>
    <pointer-type-def type-id='a0c848c1' size-in-bits='64' id='064ac9f1'/>
    <qualified-type-def type-id='2f89c764' const='yes' id='7266cdf4'/>
    <pointer-type-def type-id='7266cdf4' size-in-bits='64' id='f5d6147a'/>
    <qualified-type-def type-id='f5d6147a' const='yes' id='d02e2ec5'/>
    <pointer-type-def type-id='d02e2ec5' size-in-bits='64' id='a7b3e23d'/>
    <qualified-type-def type-id='fa549aef' const='yes' id='f16742ff'/>
    <pointer-type-def type-id='f16742ff' size-in-bits='64' id='da8e354f'/>
    <qualified-type-def type-id='da8e354f' const='yes' id='4ddc02dc'/>
    <pointer-type-def type-id='4ddc02dc' size-in-bits='64' id='8758a942'/>
    <qualified-type-def type-id='b5317c0f' const='yes' id='2d9e19ff'/>
    <pointer-type-def type-id='2d9e19ff' size-in-bits='64' id='a4e2aa4f'/>
    <qualified-type-def type-id='a0092904' const='yes' id='0bdbbdf1'/>
    <qualified-type-def type-id='260daca1' const='yes' id='0bdbbdf2'/>
    <pointer-type-def type-id='0bdbbdf1' size-in-bits='64' id='85ebdfc1'/>
    <pointer-type-def type-id='0bdbbdf2' size-in-bits='64' id='85ebdfc2'/>
    <pointer-type-def type-id='9c20303d' size-in-bits='64' id='f5e0a888'/>
    <function-decl name='yoke_compile' mangled-name='yoke_compile' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_compile'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='6fd15053'/>
      <return type-id='03b81700'/>
    </function-decl>
    <function-decl name='yoke_compile_bytes' mangled-name='yoke_compile_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_compile_bytes'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='6fd15053'/>
      <return type-id='03b81700'/>
    </function-decl>
    <function-decl name='yoke_compile_file' mangled-name='yoke_compile_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_compile_file'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='6fd15053'/>
      <return type-id='03b81700'/>
    </function-decl>
    <function-decl name='yoke_program_release' mangled-name='yoke_program_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_program_release'>
      <parameter type-id='03b81700'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='yoke_program_warnings' mangled-name='yoke_program_warnings' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_program_warnings'>
      <parameter type-id='a4e2aa4f'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='yoke_kernel_count' mangled-name='yoke_kernel_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_kernel_count'>
      <parameter type-id='a4e2aa4f'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='yoke_kernel_at' mangled-name='yoke_kernel_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_kernel_at'>
      <parameter type-id='a4e2aa4f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='064ac9f1'/>
    </function-decl>
    <function-decl name='yoke_kernel_find' mangled-name='yoke_kernel_find' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_kernel_find'>
      <parameter type-id='a4e2aa4f'/>
      <parameter type-id='80f4b756'/>
      <return type-id='064ac9f1'/>
    </function-decl>
    <function-decl name='yoke_program_build' mangled-name='yoke_program_build' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_program_build'>
      <parameter type-id='03b81700'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_kernel_prepare' mangled-name='yoke_kernel_prepare' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_kernel_prepare'>
      <parameter type-id='03b81700'/>
      <parameter type-id='80f4b756'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_kernel_limits' mangled-name='yoke_kernel_limits' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_kernel_limits'>
      <parameter type-id='03b81700'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='f5e0a888'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='report.c' language='LANG_C11'>
    <class-decl name='yoke_device_report' size-in-bits='768' is-struct='yes' visibility='default' id='9cf54ddf'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='why_idle' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='items' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='chunks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='bytes_up' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='bytes_down' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='peak_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='busy_seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='lost' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='id' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='why_stand_in' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='rank' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_param_report' size-in-bits='128' is-struct='yes' visibility='default' id='2afd4db6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='class_name' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_report' size-in-bits='768' is-struct='yes' visibility='default' id='6a8b6a68'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='why_whole' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='warning' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='devices' type-id='0a4cee03' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='params' type-id='aa60f448' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='device_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='param_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='split_dimension' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='waited_seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='ranks' type-id='0a4cee03' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='rank_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='analysis_seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='chains' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='yoke_device_report' type-id='9cf54ddf' id='9f3ba202'/>
    <typedef-decl name='yoke_param_report' type-id='2afd4db6' id='e7a9a215'/>
    <typedef-decl name='yoke_report' type-id='6a8b6a68' id='2497a317'/>
    <qualified-type-def type-id='9f3ba202' const='yes' id='a99bbe12'/>
    <pointer-type-def type-id='a99bbe12' size-in-bits='64' id='382c7228'/>
    <qualified-type-def type-id='382c7228' const='yes' id='54a0e7fb'/>
    <pointer-type-def type-id='54a0e7fb' size-in-bits='64' id='0a4cee03'/>
    <qualified-type-def type-id='e7a9a215' const='yes' id='374853e5'/>
    <pointer-type-def type-id='374853e5' size-in-bits='64' id='d5dbeedd'/>
    <qualified-type-def type-id='d5dbeedd' const='yes' id='ad7707b2'/>
    <pointer-type-def type-id='ad7707b2' size-in-bits='64' id='aa60f448'/>
    <qualified-type-def type-id='2497a317' const='yes' id='ea8e0787'/>
    <pointer-type-def type-id='ea8e0787' size-in-bits='64' id='ea961557'/>
    <function-decl name='yoke_last_report' mangled-name='yoke_last_report' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_last_report'>
      <return type-id='ea961557'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='transfer.c' language='LANG_C11'>
    <class-decl name='yoke_rect' size-in-bits='704' is-struct='yes' visibility='default' id='b3abf1e0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='c5bff621' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='to' type-id='4ef9d507' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='from' type-id='4ef9d507' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='in_order' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_rect_side' size-in-bits='192' is-struct='yes' visibility='default' id='755f6fd6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='first' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='row_pitch' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='slice_pitch' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='yoke_rect' type-id='b3abf1e0' id='ba67813b'/>
    <typedef-decl name='yoke_rect_side' type-id='755f6fd6' id='4ef9d507'/>
    <qualified-type-def type-id='ba67813b' const='yes' id='6fefa9eb'/>
    <pointer-type-def type-id='6fefa9eb' size-in-bits='64' id='f7483ad3'/>
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df'/>
    <function-decl name='yoke_start_write_rect' mangled-name='yoke_start_write_rect' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_start_write_rect'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='f7483ad3'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='0bdecbf4'/>
    </function-decl>
    <function-decl name='yoke_start_read_rect' mangled-name='yoke_start_read_rect' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_start_read_rect'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='f7483ad3'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='0bdecbf4'/>
    </function-decl>
    <function-decl name='yoke_start_fill_rect' mangled-name='yoke_start_fill_rect' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_start_fill_rect'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='f7483ad3'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='0bdecbf4'/>
    </function-decl>
    <function-decl name='yoke_start_copy_rect' mangled-name='yoke_start_copy_rect' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_start_copy_rect'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='f7483ad3'/>
      <return type-id='0bdecbf4'/>
    </function-decl>
    <function-decl name='yoke_start_write' mangled-name='yoke_start_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_start_write'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='0bdecbf4'/>
    </function-decl>
    <function-decl name='yoke_start_read' mangled-name='yoke_start_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_start_read'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='0bdecbf4'/>
    </function-decl>
    <function-decl name='yoke_start_fill' mangled-name='yoke_start_fill' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_start_fill'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='0bdecbf4'/>
    </function-decl>
    <function-decl name='yoke_start_copy' mangled-name='yoke_start_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_start_copy'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='0bdecbf4'/>
    </function-decl>
    <function-decl name='yoke_array_write' mangled-name='yoke_array_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_array_write'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_array_read' mangled-name='yoke_array_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_array_read'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_array_fill' mangled-name='yoke_array_fill' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_array_fill'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_array_copy' mangled-name='yoke_array_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_array_copy'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_array_view' mangled-name='yoke_array_view' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_array_view'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='yoke_start_view' mangled-name='yoke_start_view' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_start_view'>
      <parameter type-id='fcfbe463'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='63e171df'/>
      <return type-id='0bdecbf4'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='units.c' language='LANG_C11'>
    <class-decl name='yoke_header' size-in-bits='128' is-struct='yes' visibility='default' id='489041eb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='text' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='yoke_header' type-id='489041eb' id='f44e69ac'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='f44e69ac' const='yes' id='0880813c'/>
    <pointer-type-def type-id='0880813c' size-in-bits='64' id='784b35a2'/>
    <function-decl name='yoke_preprocess' mangled-name='yoke_preprocess' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_preprocess'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='784b35a2'/>
      <parameter type-id='6fd15053'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='yoke_link' mangled-name='yoke_link' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_link'>
      <parameter type-id='13956559'/>
      <parameter type-id='8f92235e'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='yoke_unit_free' mangled-name='yoke_unit_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_unit_free'>
      <parameter type-id='26a90f95'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='items.c' language='LANG_C11'>
    <class-decl name='yoke_item' size-in-bits='1856' is-struct='yes' visibility='default' id='d39963a9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='global_id' type-id='85c64d26' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='global_size' type-id='85c64d26' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='global_offset' type-id='85c64d26' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='local_id' type-id='85c64d26' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='local_size' type-id='85c64d26' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='group_id' type-id='85c64d26' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='num_groups' type-id='85c64d26' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='dimensions' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='yoke_item' type-id='d39963a9' id='219ae472'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='256' id='85c64d26'>
      <subrange length='4' type-id='f0981eec' id='16fe7105'/>
    </array-type-def>
    <qualified-type-def type-id='219ae472' const='yes' id='12e9eec2'/>
    <pointer-type-def type-id='12e9eec2' size-in-bits='64' id='ae431738'/>
    <function-decl name='yoke_item_' mangled-name='yoke_item_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_item_'>
      <return type-id='ae431738'/>
    </function-decl>
    <function-decl name='yoke_item_length_' mangled-name='yoke_item_length_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_item_length_'>
      <parameter type-id='80f4b756'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='yoke_item_barrier_' mangled-name='yoke_item_barrier_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_item_barrier_'>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='status.c' language='LANG_C11'>
    <function-decl name='yoke_error' mangled-name='yoke_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_error'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='yoke_error_status' mangled-name='yoke_error_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_error_status'>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_version' mangled-name='yoke_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_version'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='pipeline.c' language='LANG_C11'>
    <class-decl name='yoke_frame' size-in-bits='192' is-struct='yes' visibility='default' id='8e5fa523'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='element_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='yoke_stage' size-in-bits='576' is-struct='yes' visibility='default' id='ab07e93c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='launch_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='program' type-id='03b81700' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='launches' type-id='7f1badb8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='device' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='function' type-id='6c173f4e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='output' type-id='fa9b05aa' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='yoke_frame' type-id='8e5fa523' id='fa9b05aa'/>
    <typedef-decl name='yoke_pipeline' type-id='ae0705fc' id='cf94f8c7'/>
    <typedef-decl name='yoke_stage' type-id='ab07e93c' id='4dd4bac1'/>
    <typedef-decl name='yoke_stage_fn' type-id='84812415' id='6c173f4e'/>
    <qualified-type-def type-id='fa9b05aa' const='yes' id='a78d0f1a'/>
    <pointer-type-def type-id='a78d0f1a' size-in-bits='64' id='f30ee890'/>
    <qualified-type-def type-id='4dd4bac1' const='yes' id='dc9c1911'/>
    <pointer-type-def type-id='dc9c1911' size-in-bits='64' id='84bbb7e1'/>
    <pointer-type-def type-id='add6e811' size-in-bits='64' id='84812415'/>
    <pointer-type-def type-id='cf94f8c7' size-in-bits='64' id='1ee58faa'/>
    <class-decl name='yoke_pipeline' is-struct='yes' visibility='default' is-declaration-only='yes' id='ae0705fc'/>
    <function-decl name='yoke_arg_stage_input' mangled-name='yoke_arg_stage_input' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_arg_stage_input'>
      <return type-id='b5cf252b'/>
    </function-decl>
    <function-decl name='yoke_arg_stage_output' mangled-name='yoke_arg_stage_output' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_arg_stage_output'>
      <return type-id='b5cf252b'/>
    </function-decl>
    <function-decl name='yoke_pipeline_create' mangled-name='yoke_pipeline_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_pipeline_create'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='f30ee890'/>
      <parameter type-id='84bbb7e1'/>
      <parameter type-id='8f92235e'/>
      <return type-id='1ee58faa'/>
    </function-decl>
    <function-decl name='yoke_pipeline_push' mangled-name='yoke_pipeline_push' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_pipeline_push'>
      <parameter type-id='1ee58faa'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_pipeline_pop' mangled-name='yoke_pipeline_pop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_pipeline_pop'>
      <parameter type-id='1ee58faa'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_pipeline_flush' mangled-name='yoke_pipeline_flush' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_pipeline_flush'>
      <parameter type-id='1ee58faa'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_pipeline_release' mangled-name='yoke_pipeline_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_pipeline_release'>
      <parameter type-id='1ee58faa'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='add6e811'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='pool.c' language='LANG_C11'>
    <class-decl name='yoke_task' size-in-bits='256' is-struct='yes' visibility='default' id='95f9781f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='on_every_device' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='group' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='done' type-id='d7eb4d15' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='yoke_pool' type-id='0c812320' id='47d7ce8f'/>
    <typedef-decl name='yoke_task' type-id='95f9781f' id='0de85b58'/>
    <typedef-decl name='yoke_task_fn' type-id='59909802' id='d7eb4d15'/>
    <qualified-type-def type-id='0de85b58' const='yes' id='fa912148'/>
    <pointer-type-def type-id='fa912148' size-in-bits='64' id='d4778d46'/>
    <pointer-type-def type-id='94acf250' size-in-bits='64' id='59909802'/>
    <pointer-type-def type-id='47d7ce8f' size-in-bits='64' id='b889b1f6'/>
    <class-decl name='yoke_pool' is-struct='yes' visibility='default' is-declaration-only='yes' id='0c812320'/>
    <function-decl name='yoke_pool_add_devices' mangled-name='yoke_pool_add_devices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_pool_add_devices'>
      <parameter type-id='b889b1f6'/>
      <parameter type-id='80f4b756'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_pool_create' mangled-name='yoke_pool_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_pool_create'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <return type-id='b889b1f6'/>
    </function-decl>
    <function-decl name='yoke_pool_submit' mangled-name='yoke_pool_submit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_pool_submit'>
      <parameter type-id='b889b1f6'/>
      <parameter type-id='03b81700'/>
      <parameter type-id='7f1badb8'/>
      <parameter type-id='d4778d46'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_pool_barrier' mangled-name='yoke_pool_barrier' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_pool_barrier'>
      <parameter type-id='b889b1f6'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_pool_wait' mangled-name='yoke_pool_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_pool_wait'>
      <parameter type-id='b889b1f6'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_pool_release' mangled-name='yoke_pool_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_pool_release'>
      <parameter type-id='b889b1f6'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-type size-in-bits='64' id='94acf250'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a8ae9d5b'/>
      <parameter type-id='8f92235e'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='sequence.c' language='LANG_C11'>
    <class-decl name='yoke_sequence' size-in-bits='640' is-struct='yes' visibility='default' id='f5ed6f7b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='step_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='steps' type-id='7f1badb8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='rounds' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='swaps' type-id='e6d10396' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='swap_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='after_round' type-id='a8034ddc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='scratch' type-id='e6d10396' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='scratch_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='step_by_step' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='cancel' type-id='40122a06' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='yoke_round_fn' type-id='817f6c77' id='a8034ddc'/>
    <typedef-decl name='yoke_sequence' type-id='f5ed6f7b' id='9d8eec94'/>
    <qualified-type-def type-id='8f92235e' const='yes' id='b9930aae'/>
    <qualified-type-def type-id='9d8eec94' const='yes' id='52607424'/>
    <pointer-type-def type-id='52607424' size-in-bits='64' id='bbd6b20a'/>
    <pointer-type-def type-id='80b387f3' size-in-bits='64' id='817f6c77'/>
    <qualified-type-def type-id='b9930aae' volatile='yes' id='77d10988'/>
    <pointer-type-def type-id='77d10988' size-in-bits='64' id='40122a06'/>
    <qualified-type-def type-id='fcfbe463' const='yes' id='82e903f8'/>
    <pointer-type-def type-id='82e903f8' size-in-bits='64' id='e6d10396'/>
    <function-decl name='yoke_sequence_run' mangled-name='yoke_sequence_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_sequence_run'>
      <parameter type-id='03b81700'/>
      <parameter type-id='bbd6b20a'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-type size-in-bits='64' id='80b387f3'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='95e97e5f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='measure.c' language='LANG_C11'>
    <class-decl name='yoke_speeds' size-in-bits='512' is-struct='yes' visibility='default' id='d4382162'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='single_flops' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='double_flops' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='memory_bandwidth' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='up_bandwidth' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='down_bandwidth' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='launch_seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='queued_seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='yoke_speeds' type-id='d4382162' id='ec0d8935'/>
    <pointer-type-def type-id='36dc1d1a' size-in-bits='64' id='8c81f290'/>
    <pointer-type-def type-id='ec0d8935' size-in-bits='64' id='2ba1fda0'/>
    <function-decl name='yoke_device_measure' mangled-name='yoke_device_measure' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_device_measure'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='2ba1fda0'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_device_rank' mangled-name='yoke_device_rank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_device_rank'>
      <parameter type-id='975b7efd'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8c81f290'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
