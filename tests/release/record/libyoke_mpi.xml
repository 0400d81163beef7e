<abi-corpus version='2.1' soname='libyoke_mpi.so.0'>
  <elf-function-symbols>
    <elf-symbol name='yoke_mpi_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_mpi_compile' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_mpi_compile_file' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_mpi_context' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_mpi_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='yoke_mpi_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='mpi.c' language='LANG_C11'>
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
        <var-decl name='algorithm' type-id='29cf68ac' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='program' type-id='03b81700' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='MPI_Comm' type-id='ede5c707' id='0013bf71'/>
    <typedef-decl name='__int64_t' type-id='95e97e5e' id='0c9942d2'/>
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='yoke_arg' type-id='1bb8bad2' id='b5cf252b'/>
    <typedef-decl name='yoke_chunk_fn' type-id='52c93484' id='e6061143'/>
    <typedef-decl name='yoke_cluster' type-id='0c1b4db4' id='dbfd5af9'/>
    <typedef-decl name='yoke_compile_options' type-id='9e5e5df2' id='bbd6c93b'/>
    <typedef-decl name='yoke_context' type-id='a6cc69bd' id='e57206a0'/>
    <typedef-decl name='yoke_declaration' type-id='cb807ff2' id='6ca6276f'/>
    <typedef-decl name='yoke_launch' type-id='5c78f325' id='1dfc1e72'/>
    <typedef-decl name='yoke_print_fn' type-id='b06bf047' id='c38a72e1'/>
    <typedef-decl name='yoke_program' type-id='73da8c32' id='b5317c0f'/>
    <typedef-decl name='yoke_progress_fn' type-id='8052541e' id='095b4597'/>
    <typedef-decl name='yoke_range_fn' type-id='059c6675' id='9fe6a42b'/>
    <typedef-decl name='yoke_status' type-id='27bdb467' id='a8ae9d5b'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='192' id='c5bff621'>
      <subrange length='3' type-id='f0981eec' id='56f209d2'/>
    </array-type-def>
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
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='a0eb0f08' const='yes' id='c80c3491'/>
    <pointer-type-def type-id='c80c3491' size-in-bits='64' id='a6370261'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <qualified-type-def type-id='b609ca4f' const='yes' id='cd32100e'/>
    <pointer-type-def type-id='cd32100e' size-in-bits='64' id='29cf68ac'/>
    <qualified-type-def type-id='b5cf252b' const='yes' id='a827a2db'/>
    <pointer-type-def type-id='a827a2db' size-in-bits='64' id='a7658163'/>
    <qualified-type-def type-id='dbfd5af9' const='yes' id='0a5cc209'/>
    <pointer-type-def type-id='0a5cc209' size-in-bits='64' id='73059d19'/>
    <qualified-type-def type-id='bbd6c93b' const='yes' id='6ea5ae6b'/>
    <pointer-type-def type-id='6ea5ae6b' size-in-bits='64' id='6fd15053'/>
    <qualified-type-def type-id='6ca6276f' const='yes' id='58430c7f'/>
    <pointer-type-def type-id='58430c7f' size-in-bits='64' id='468c69cf'/>
    <qualified-type-def type-id='1dfc1e72' const='yes' id='44070e42'/>
    <pointer-type-def type-id='44070e42' size-in-bits='64' id='7f1badb8'/>
    <pointer-type-def type-id='7f6f351f' size-in-bits='64' id='ede5c707'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='b82c546b' size-in-bits='64' id='b06bf047'/>
    <pointer-type-def type-id='448071f2' size-in-bits='64' id='52c93484'/>
    <pointer-type-def type-id='7c5064e4' size-in-bits='64' id='8052541e'/>
    <pointer-type-def type-id='cd057e59' size-in-bits='64' id='059c6675'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='dbfd5af9' size-in-bits='64' id='d453df42'/>
    <pointer-type-def type-id='e57206a0' size-in-bits='64' id='975b7efd'/>
    <pointer-type-def type-id='b5317c0f' size-in-bits='64' id='03b81700'/>
    <class-decl name='ompi_communicator_t' is-struct='yes' visibility='default' is-declaration-only='yes' id='7f6f351f'/>
    <class-decl name='yoke_cluster' is-struct='yes' visibility='default' is-declaration-only='yes' id='0c1b4db4'/>
    <class-decl name='yoke_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='a6cc69bd'/>
    <class-decl name='yoke_program' is-struct='yes' visibility='default' is-declaration-only='yes' id='73da8c32'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='yoke_mpi_open' mangled-name='yoke_mpi_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_mpi_open'>
      <parameter type-id='0013bf71'/>
      <parameter type-id='80f4b756'/>
      <return type-id='d453df42'/>
    </function-decl>
    <function-decl name='yoke_mpi_compile' mangled-name='yoke_mpi_compile' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_mpi_compile'>
      <parameter type-id='d453df42'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='6fd15053'/>
      <return type-id='03b81700'/>
    </function-decl>
    <function-decl name='yoke_mpi_compile_file' mangled-name='yoke_mpi_compile_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_mpi_compile_file'>
      <parameter type-id='d453df42'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='6fd15053'/>
      <return type-id='03b81700'/>
    </function-decl>
    <function-decl name='yoke_mpi_run' mangled-name='yoke_mpi_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_mpi_run'>
      <parameter type-id='d453df42'/>
      <parameter type-id='03b81700'/>
      <parameter type-id='7f1badb8'/>
      <return type-id='a8ae9d5b'/>
    </function-decl>
    <function-decl name='yoke_mpi_context' mangled-name='yoke_mpi_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_mpi_context'>
      <parameter type-id='73059d19'/>
      <return type-id='975b7efd'/>
    </function-decl>
    <function-decl name='yoke_mpi_close' mangled-name='yoke_mpi_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='yoke_mpi_close'>
      <parameter type-id='d453df42'/>
      <return type-id='48b5725f'/>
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
</abi-corpus>
